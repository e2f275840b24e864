# For the workers and their clients alike. Only the workers need a model's key.
store: ${DATABASE_URL}
compute:
  type: temporal
  address: ${TEMPORAL_ADDRESS:-127.0.0.1:7233}

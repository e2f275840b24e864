# Postgres, Temporal and three workers on one machine. See docs/deployment.md.
name: reins

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: reins
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD, to letters and digits}
    ports: ["127.0.0.1:5432:5432"]
    volumes: [journals:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=reins]
      interval: 2s
      retries: 30

  # The development server, which has no authentication. In production, use a cluster or Temporal Cloud.
  temporal:
    image: temporalio/temporal
    restart: unless-stopped
    command: [server, start-dev, --ip=0.0.0.0, --db-filename=/home/temporal/temporal.db]
    ports: ["127.0.0.1:7233:7233", "127.0.0.1:8233:8233"]
    volumes: [queues:/home/temporal]
    healthcheck:
      test: [CMD, temporal, operator, cluster, health]
      interval: 2s
      retries: 30

  worker:
    build: { context: .., dockerfile: deploy/Dockerfile }
    restart: unless-stopped
    init: true
    deploy: { replicas: 3 }
    # Longer than compute.drain, so that runs in hand finish or are handed back.
    stop_grace_period: 40s
    environment:
      DATABASE_URL: postgres://reins:${POSTGRES_PASSWORD}@postgres/reins
      TEMPORAL_ADDRESS: temporal:7233
      ANTHROPIC_API_KEY:
      OPENAI_API_KEY:
      GOOGLE_GENERATIVE_AI_API_KEY:
    depends_on:
      postgres: { condition: service_healthy }
      temporal: { condition: service_healthy }

volumes:
  journals:
  queues:

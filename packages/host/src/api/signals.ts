export interface SignalOptions {
  /** Makes the delivery safe to repeat: a second signal of this name with the same id is not stored. */
  id?: string;
  by?: string;
  /** On a compute with a queue, a signal also queues a job that resumes the run, unless this is false. */
  wake?: boolean;
}

/** A signal that has been delivered. */
export interface Signalled {
  runId: string;
  name: string;
  /** Its place among the run's signals of that name, from 0. */
  number: number;
  /** One with this id had been delivered before. That one stands. */
  duplicate: boolean;
  /** The run was waiting for a signal of this name. If not, the signal is kept until it does. */
  awaited: boolean;
}

export interface AdmissionRequest {
  /** Ends the wait, with its reason. */
  signal: AbortSignal;
  /** The run has been at work before, and so goes ahead of new ones. */
  hasBegun: boolean;
  /** Called if the attempt has to wait. The function that it gives is awaited when its turn has come. */
  onQueued(): () => Promise<void>;
}

/** Does an attempt's work once the host has room for it. */
export type Admit = <Value>(request: AdmissionRequest, work: () => Promise<Value>) => Promise<Value>;

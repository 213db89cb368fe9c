import type { Usage } from '../llm/chat';

/** An author may edit its folder. Every other role only reads. */
export type Access = 'edit' | 'read';

export interface Job {
  prompt: string;
  access: Access;
  folder: string;
  /** For files of the run's own, outside `folder`. */
  aside: string;
  env: Record<string, string>;
  /** Ends it, with all that it started. */
  stop: AbortSignal;
}

/** What an agent tells while it works. */
export interface Report {
  /** A step, such as the use of a tool. */
  step?: string;
  /** Its latest message, which takes the place of the one before. */
  says?: string;
  /** All that it has used so far. */
  usage?: Usage;
  error?: string;
}

export interface Exit {
  /** Absent if it was stopped. */
  status?: number;
  /** The end of its standard error. */
  log: string;
}

/** A program of the user's that works in a folder, under their own login. */
export interface CodingAgent {
  /** As the user named it, without any secret. */
  readonly id: string;
  readonly concurrency: number;
  /** What to do when it is not logged in. */
  readonly logIn: string;
  /** Files that it leaves in its folder, as git's patterns. */
  readonly litter?: readonly string[];
  work(job: Job, onReport: (report: Report) => void): Promise<Exit>;
}

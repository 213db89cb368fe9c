import {
  LSPErrorCodes,
  ResponseError,
  type CancellationToken,
  type RequestType,
  type WorkDoneProgressReporter,
} from 'vscode-languageserver';
import { InputError, messageOf, type CaseView, type Control, type Jury } from '../../core';
import { BAD_INPUT, type FolderParams } from '../protocol';

export interface Context {
  jury: Jury;
  control: Control;
  show: () => Promise<CaseView>;
}

/** Answers one kind of request about a folder. */
export type Handle = <P extends FolderParams, R>(
  type: RequestType<P, R, void>,
  work: (context: Context, params: P) => Promise<R>,
) => void;

/** The requests that are being worked on. */
export class Requests {
  private readonly running = new Map<AbortController, Promise<unknown>>();

  /** `tell` shows the user a message that must not be overwritten. */
  constructor(private readonly tell: (message: string) => void) {}

  /** Joins a request's cancellation and progress to the core's, and gives each kind of failure its code. */
  async answer<R>(
    token: CancellationToken,
    progress: WorkDoneProgressReporter,
    work: (control: Control) => Promise<R>,
  ): Promise<R> {
    const cancellation = new AbortController();
    const listener = token.onCancellationRequested(() => cancellation.abort());
    if (token.isCancellationRequested) cancellation.abort();
    progress.begin('Patchjury');
    const onProgress: Control['onProgress'] = (message, lasts) => {
      progress.report(message);
      if (lasts) this.tell(message);
    };
    try {
      const result = work({ signal: cancellation.signal, onProgress });
      this.running.set(cancellation, result);
      return await result;
    } catch (error) {
      if (cancellation.signal.aborted) throw new ResponseError(LSPErrorCodes.RequestCancelled, 'Cancelled.');
      throw new ResponseError(error instanceof InputError ? BAD_INPUT : LSPErrorCodes.RequestFailed, messageOf(error));
    } finally {
      this.running.delete(cancellation);
      listener.dispose();
      progress.done();
    }
  }

  /** Waits until they have cleaned up, since a trial has processes and checkouts to remove. */
  async cancelAll(): Promise<void> {
    for (const cancellation of this.running.keys()) cancellation.abort();
    await Promise.allSettled(this.running.values());
  }
}

import { fork, type ChildProcess } from 'node:child_process';
import { assetPath } from '../support/assets';
import type { GitCall, GitEnding } from './git-process';

/**
 * Has a small process start git. On Linux, starting a program copies the tables of all the starter's memory, which
 * holds a server up for some tens of milliseconds each time.
 */
export class GitDelegate {
  private child?: ChildProcess;
  private nextId = 0;
  private readonly waiting = new Map<number, (ending: GitEnding) => void>();

  run(call: GitCall, signal?: AbortSignal): Promise<GitEnding> {
    if (signal?.aborted) return Promise.resolve(failure('it was cancelled'));
    const [child, id] = [(this.child ??= this.start()), this.nextId++];
    const cancel = (): unknown => child.connected && child.send({ id });
    signal?.addEventListener('abort', cancel);
    child.ref();
    child.channel?.ref();
    return new Promise<GitEnding>((resolve) => {
      this.waiting.set(id, resolve);
      child.send({ id, call });
    }).finally(() => {
      signal?.removeEventListener('abort', cancel);
      this.waiting.delete(id);
      if (this.waiting.size > 0) return;
      child.unref();
      child.channel?.unref();
    });
  }

  /** It ends when this process does, as its channel then closes. */
  private start(): ChildProcess {
    const child = fork(assetPath('dist', 'git-starter.js'), {
      execArgv: ['--max-semi-space-size=1'],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    const end = (): void => {
      if (this.child !== child) return;
      this.child = undefined;
      for (const settle of this.waiting.values()) settle(failure('the process that starts it has ended'));
    };
    child.on('message', ({ id, ending }: { id: number; ending: GitEnding }) => this.waiting.get(id)?.(ending));
    return child.on('error', end).on('exit', end);
  }
}

function failure(message: string): GitEnding {
  return { stdout: Buffer.alloc(0), stderr: '', error: { message } };
}

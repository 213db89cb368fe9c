import type { Readable } from 'node:stream';
import { runShell } from '../checkout/processes';
import type { Exit, Job } from './agent';

const KEPT_LOG_BYTES = 8000;

/** Runs an agent's command line. Nothing that it started outlives it, or this process. */
export async function launch(
  command: string,
  { folder, env, stop }: Job,
  input: Readable,
  onOutput: (chunk: Buffer) => void,
): Promise<Exit> {
  let log = Buffer.alloc(0);
  const onError = (chunk: Buffer): void => void (log = Buffer.concat([log, chunk]).subarray(-KEPT_LOG_BYTES));
  const talk = { input, onOutput, onError, stop };
  const { exitCode } = await runShell(command, { folder, env, timeoutSeconds: Infinity, talk });
  return { status: exitCode, log: log.toString() };
}

import { spawn } from 'node:child_process';
import { access, chmod, constants } from 'node:fs/promises';
import { assetPath } from '../support/assets';
import { codeOf, InputError, messageOf } from '../support/errors';

/** With no configuration, and no ignore file from around the copy. The order is fixed, so that a trace can be repeated. */
const ALWAYS = ['--no-config', '--no-ignore', '--color=never', '--path-separator=/', '--sort=path'];
const MOST_ERROR_CHARACTERS = 2000;

function programPath(): string {
  return assetPath('dist', 'ripgrep', process.platform === 'win32' ? 'rg.exe' : 'rg');
}

/** Some ways to unpack a package lose the permission to execute. */
export async function prepareRipgrep(): Promise<void> {
  await access(programPath(), constants.X_OK)
    .catch(() => chmod(programPath(), 0o755))
    .catch((error: unknown) => {
      throw new InputError(`ripgrep cannot be run. Install Patchjury again on this machine. ${messageOf(error)}`);
    });
}

export interface RipgrepRun {
  folder: string;
  input?: string;
  signal: AbortSignal;
  /** If it throws, ripgrep is stopped. */
  write: (text: string) => void;
}

/** The one place that starts ripgrep. The caller has checked every flag and path. */
export async function runRipgrep(
  args: readonly string[],
  { folder, input, signal, write }: RipgrepRun,
): Promise<{ status: number; errors: string }> {
  const child = spawn(programPath(), [...ALWAYS, ...args], {
    cwd: folder,
    env: { SystemRoot: process.env.SystemRoot },
    stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    signal,
    windowsHide: true,
  });
  let errors = '';
  let failure: string | undefined;
  child.on('error', (error) => (failure = codeOf(error) ?? error.name));
  const closed = new Promise<number | null>((resolve) => child.on('close', resolve));
  child.stdin?.on('error', () => undefined).end(input);
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    errors = (errors + text).slice(0, MOST_ERROR_CHARACTERS);
  });
  try {
    for await (const text of child.stdout?.setEncoding('utf8') ?? []) write(text as string);
  } catch (error) {
    child.kill();
    await closed;
    throw error;
  }
  const status = (await closed) ?? 2;
  signal.throwIfAborted();
  if (failure) throw new InputError(`ripgrep cannot be run: ${failure}`);
  return { status, errors };
}

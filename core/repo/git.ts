import { spawnSync } from 'node:child_process';
import { devNull } from 'node:os';
import { InputError } from '../support/errors';
import { encodeExactly } from '../support/text';
import { GitDelegate } from './git-delegate';
import { runGit } from './git-process';

export interface GitOptions {
  input?: Buffer | string;
  config?: Record<string, string>;
  env?: Record<string, string>;
  /** Git is stopped, and `GitOutputTooLarge` thrown, once it has printed more. */
  maxBytes?: number;
  signal?: AbortSignal;
}

export class GitError extends Error {
  override name = 'GitError';

  constructor(
    message: string,
    readonly exitCode: number,
  ) {
    super(message);
  }
}

export class GitMissing extends InputError {}
export class GitOutputTooLarge extends Error {}

// A repository's configuration can name programs for git to run. None may run on our account.
const NO_PROGRAMS = {
  'core.hooksPath': devNull,
  'core.fsmonitor': 'false',
  'protocol.allow': 'never',
  'gc.auto': '0',
};
// Set inside a git hook or alias, these would point every call at some other repository or change its output.
const INHERITED = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|DIFF_OPTS|\w+_PATHSPECS)$/;

const locations = new Map<string, Record<string, string>>();

let delegate: GitDelegate | undefined;

/** For a process that grows large and runs git often. Its working folder must then stay as it is. */
export function delegateGit(): void {
  if (process.platform === 'linux') delegate ??= new GitDelegate();
}

/** Tells git where the repository of a folder is, for one that has no .git to say so. */
export function locate(folder: string, variables: Record<string, string>): void {
  locations.set(folder, variables);
}

export function locationOf(folder: string): Record<string, string> | undefined {
  return locations.get(folder);
}

export function environment(folder: string, { config, env }: GitOptions): NodeJS.ProcessEnv {
  const result = Object.fromEntries(Object.entries(process.env).filter(([name]) => !INHERITED.test(name)));
  // Unlike `-c`, these variables can carry a key that holds "=".
  let count = Number(result.GIT_CONFIG_COUNT) || 0;
  for (const [key, value] of Object.entries({ ...NO_PROGRAMS, ...config })) {
    result[`GIT_CONFIG_KEY_${count}`] = key;
    result[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  const fixed = { GIT_OPTIONAL_LOCKS: '0', GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '', GIT_LITERAL_PATHSPECS: '1' };
  return { ...result, ...fixed, GIT_CONFIG_COUNT: String(count), LC_ALL: 'C', ...locationOf(folder), ...env };
}

/** The lean runner, for plumbing. There is no shell: put `--end-of-options` or `--` before anything from outside. */
export async function git(folder: string, args: readonly string[], options: GitOptions = {}): Promise<Buffer> {
  const { input, maxBytes: maxBuffer = 2 ** 30, signal } = options;
  // With `-C` instead of a working directory, Windows does not look for git.exe inside the repository.
  const call = { args: ['-C', folder, ...args], env: environment(folder, options), maxBuffer, input };
  const { stdout, stderr, error } = await (delegate ? delegate.run(call, signal) : runGit(call, signal));
  if (!error) return stdout;
  if (typeof error.code === 'number') throw new GitError(`git ${args[0] ?? ''}: ${stderr.trim()}`, error.code);
  if (error.code === 'ENOENT') throw new GitMissing('git was not found on the PATH.');
  if (error.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') throw new GitOutputTooLarge();
  throw new Error(`git could not be run: ${error.message}`, { cause: error });
}

/** Blocks until git has ended, and is empty if it failed. Only for a reader that cannot wait. */
export function gitNow(folder: string, args: readonly string[], input: string): Buffer {
  const options = { env: environment(folder, {}), input, maxBuffer: 2 ** 30, windowsHide: true };
  const { status, stdout } = spawnSync('git', ['-C', folder, ...args], options);
  return status === 0 ? stdout : Buffer.alloc(0);
}

/** For questions that git answers with a failure when there is no answer. */
export async function askGit(
  folder: string,
  args: readonly string[],
  options?: GitOptions,
): Promise<string | undefined> {
  try {
    return (await git(folder, args, options)).toString().replace(/\n$/, '');
  } catch (error) {
    if (error instanceof GitError) return undefined;
    throw error;
  }
}

export function splitOnNul(output: Buffer | string | undefined): string[] {
  return (output?.toString() ?? '').split('\0').slice(0, -1);
}

export function nulTerminated(fields: readonly string[]): Buffer {
  return encodeExactly(fields.map((field) => `${field}\0`).join(''));
}

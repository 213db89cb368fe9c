import { dirname } from 'node:path';
import { InputError } from '../support/errors';
import type { Control } from '../support/progress';
import { askGit, environment, GitError, splitOnNul, type GitOptions } from './git';

export type UserGitOptions = Omit<GitOptions, 'maxBytes'> & Control;

const NETWORK = { GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file', GIT_TERMINAL_PROMPT: '0', GIT_NO_LAZY_FETCH: '0' };
const FETCH_PROGRAMS = String.raw`^(core\.(sshcommand|gitproxy|askpass|alternaterefscommand)|credential\.(.*\.)?helper|remote\..*\.(uploadpack|vcs))$`;

/** The editor sets this for a workspace whose .git/config may be a stranger's. */
export function isUntrusted(): boolean {
  return process.env.PATCHJURY_UNTRUSTED === '1';
}

/** For what git does on the user's behalf: running their filters, fetching, and making commits and branches. */
export async function gitForUser(folder: string, args: string[], options: UserGitOptions = {}): Promise<Buffer> {
  // Loaded here, as most commands never need it.
  const { simpleGit } = await import('simple-git');
  const { input, signal, onProgress } = options;
  const env = environment(folder, options);
  const keys = Object.keys(env).flatMap((name) => (name.startsWith('GIT_CONFIG_KEY_') ? (env[name] ?? []) : []));
  const result: { output: Buffer; failure?: GitError } = { output: Buffer.alloc(0) };
  const client = simpleGit({
    // Windows would look for git.exe in the working directory, so that is not the repository.
    baseDir: dirname(process.execPath),
    abort: signal,
    input: () => input,
    completion: { onClose: true, onExit: false },
    // All of these are the user's own or ours. Nothing of a candidate's is among them.
    allowEnvironment: Object.keys(env),
    allowConfig: keys,
    unsafe: { allowUnsafeConfigPaths: true, allowUnsafeConfigEnvCount: true, allowAbbreviatedOptions: true },
    progress: ({ stage, progress }) => onProgress?.(`Fetching: ${stage} ${progress}%`),
    errors: (error, { exitCode, stdOut, stdErr }) => {
      // simple-git's own result is text, which would garble names that are not UTF-8.
      result.output = Buffer.concat(stdOut);
      const lines = Buffer.concat(stdErr)
        .toString()
        .split(/[\r\n]+/);
      const message = lines.filter((line) => !/% \(\d+\/\d+\)/.test(line)).join('\n');
      if (exitCode !== 0) result.failure = new GitError(`git ${args[0] ?? ''}: ${message.trim()}`, exitCode);
      return error;
    },
  });
  await client
    .env(env)
    .raw(['-C', folder, ...args])
    .catch((error: unknown) => {
      signal?.throwIfAborted();
      if (!result.failure) throw error;
    });
  if (result.failure) throw result.failure;
  return result.output;
}

/** The same, with the repository's remotes in reach. */
export async function gitOnline(root: string, args: string[], options: UserGitOptions = {}): Promise<Buffer> {
  if (isUntrusted()) {
    const query = ['config', '-z', '--show-scope', '--name-only', '--get-regexp', FETCH_PROGRAMS];
    const fields = splitOnNul(await askGit(root, query));
    const key = fields.find((_, index) => index % 2 === 1 && /^(local|worktree)$/.test(fields[index - 1] ?? ''));
    if (key) throw new InputError(`fetching would run the program in ${key}, and this workspace is not trusted`);
  }
  return gitForUser(root, args, { ...options, env: { ...NETWORK, ...options.env } });
}

/** Has a partial clone fetch the objects that a read-only command needs. False if this is no partial clone. */
export async function fetchWhatIsRead(root: string, args: string[], options: UserGitOptions = {}): Promise<boolean> {
  const query = ['config', '--get-regexp', String.raw`^(remote\..*\.promisor|extensions\.partialclone)$`];
  if (!(await askGit(root, query))) return false;
  options.onProgress?.('Fetching files that this partial clone lacks');
  try {
    await gitOnline(root, args, options);
    return true;
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new InputError(`this partial clone lacks files, and its remote did not give them. ${error.message}`);
  }
}

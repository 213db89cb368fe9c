import { execFile } from 'node:child_process';

export interface GitCall {
  args: string[];
  env: NodeJS.ProcessEnv;
  maxBuffer: number;
  input?: Buffer | string;
}

export interface GitEnding {
  stdout: Buffer;
  stderr: string;
  /** An exit status, or the code of a failure to run it. */
  error?: { code?: string | number | null; message: string };
}

export function runGit({ args, env, maxBuffer, input }: GitCall, signal?: AbortSignal): Promise<GitEnding> {
  return new Promise((resolve) => {
    const options = { env, maxBuffer, signal, encoding: 'buffer', windowsHide: true } as const;
    const child = execFile('git', args, options, (error, stdout, stderr) =>
      resolve({
        stdout,
        stderr: String(stderr),
        error: error ? { code: error.code, message: error.message } : undefined,
      }),
    );
    // Git may exit without reading its input. Its exit status tells the story then.
    child.stdin?.on('error', () => undefined).end(input);
  });
}

/** The caller's input cannot be used. The message names the cause and is safe to show as it is. */
export class InputError extends Error {
  override name = 'InputError';
}

/** Input past a stated limit. It stops the whole request, where other bad input only marks one candidate. */
export class LimitError extends InputError {
  override name = 'LimitError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `errno` name of a failed system call, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** Resolves to undefined where the path does not exist, and lets every other failure through. */
export async function unlessMissing<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'ENAMETOOLONG'].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

const FILE_PROBLEMS: Record<string, string> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'does not exist',
  EISDIR: 'is a folder, not a file',
  EACCES: 'may not be read',
  ELOOP: 'is a loop of symbolic links',
};

/** Turns the usual failures to read a user's file into an `InputError`, and returns any other as it is. */
export function describeFileError(error: unknown, name: string): unknown {
  const problem = FILE_PROBLEMS[codeOf(error) ?? ''];
  return problem ? new InputError(`${name} ${problem}`) : error;
}

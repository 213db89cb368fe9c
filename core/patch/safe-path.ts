import { PatchError } from './model';

// Windows ignores trailing dots and spaces, and has short names and streams. macOS ignores some invisible characters.
const GIT_DIRECTORY = /^(\.git|git~1)[. ]*(:.*)?$/i;
const IGNORED_BY_MACOS = /[\u200C-\u200F\u202A-\u202E\u206A-\u206F\uFEFF]/g;
const LONGEST_PATH = 4096;

export function whyUnsafe(path: string): string | undefined {
  const segments = path.split(/[\\/]/);
  if (/^([\\/]|[a-z]:[\\/])/i.test(path)) return 'is absolute';
  if (segments.includes('..')) return 'leaves the repository';
  if (segments.some((segment) => GIT_DIRECTORY.test(segment.replace(IGNORED_BY_MACOS, '')))) return 'enters .git';
  if (path.includes('\0')) return 'holds a NUL character';
  return undefined;
}

/** Normalises a path from a patch, and refuses one that could name a file outside the working tree. */
export function safePath(path: string, line?: number): string {
  if (path.length > LONGEST_PATH) throw new PatchError(`a path is longer than ${LONGEST_PATH} characters`, line);
  const problem = whyUnsafe(path);
  if (problem) throw new PatchError(`the path "${path}" ${problem}`, line);
  const normal = path
    .split(process.platform === 'win32' ? /[\\/]/ : '/')
    .filter((segment) => segment !== '' && segment !== '.')
    .join('/');
  if (normal === '') throw new PatchError('a file has no name', line);
  return normal;
}

/** The folders above a path, outermost first. */
export function ancestorsOf(path: string): string[] {
  const ancestors: string[] = [];
  for (let end = path.indexOf('/'); end !== -1; end = path.indexOf('/', end + 1)) ancestors.push(path.slice(0, end));
  return ancestors;
}

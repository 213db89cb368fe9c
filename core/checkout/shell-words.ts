/** A word of a POSIX shell with its quotes, or an operator that starts a new command. */
export const SHELL_WORD = /(?:[^\s'"\\;&|<>()]|\\.|'[^']*'|"[^"]*")+|[;&|(\n]/g;

export function unquoted(word: string): string {
  return word.replace(/\\(.)|'([^']*)'|"([^"]*)"/g, '$1$2$3');
}

import { posix } from 'node:path';
import { linesByPackage } from './read';

export interface Diagnostic {
  /** The workspace package that printed it, or empty. */
  folder: string;
  file: string;
  line: number;
  message: string;
  isWarning: boolean;
}

const FILE = String.raw`(?<file>[^\s:()][^:()]*\.\w+|\S+\.\w+)`;
const ON_ONE_LINE = [
  // tsc and MSBuild
  new RegExp(String.raw`^${FILE}\((?<line>\d+)(?:,\d+)?\): ?(?<message>.+)`),
  // Compilers, go vet, mypy, pyright, flake8, pylint and most others
  new RegExp(String.raw`^(?:vet: )?${FILE}:(?<line>\d+)(?::\d+)?(?:: ?| - | )(?<message>\D.*)`),
];
// rustc and Ruff put the place under the message. ESLint puts the file above its messages.
const ARROW = /^--> (.+?):(\d+):\d+$/;
const UNDER_FILE = /^(\d+):\d+ +((?:error|warning) .+)/;

/** The messages of a type checker or linter. */
export function readDiagnostics(output: string): Diagnostic[] {
  const found: Diagnostic[] = [];
  for (const [folder, lines] of linesByPackage(output)) {
    let previous = '';
    let heading = '';
    const add = (file: string, line = '', said = ''): void => {
      const message = said.replace(/\s+/g, ' ').trim();
      if (/^(note|help|info(rmation)?)\b/i.test(message)) return;
      const path = posix.normalize(file.replaceAll('\\', '/'));
      found.push({
        folder,
        file: path,
        line: Math.max(1, Number(line)),
        message,
        isWarning: /^warning\b/i.test(message),
      });
    };
    for (const raw of lines) {
      const text = raw.trim();
      const [arrow, listed] = [ARROW.exec(text), UNDER_FILE.exec(text)];
      const inline = ON_ONE_LINE.map((pattern) => pattern.exec(text)?.groups).find(Boolean);
      if (arrow?.[1]) {
        add(arrow[1], arrow[2], previous);
      } else if (listed) add(heading, listed[1], listed[2]);
      else if (inline?.file) add(inline.file, inline.line, inline.message);
      else if (text === raw) heading = text;
      previous = text;
    }
  }
  return found;
}

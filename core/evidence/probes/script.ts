export const LANGUAGE_NAMES = ['python', 'javascript', 'go', 'shell'] as const;
/** `javascript` covers TypeScript. */
export type LanguageName = (typeof LANGUAGE_NAMES)[number];

/** Top-level statements that run one after another, as in a REPL. No script sees what another did. */
export interface Script {
  /** Not observed. A session may run a set-up once for all the scripts that share it. */
  setup: string[];
  statements: string[];
}

/** What one statement did. An empty outcome is a statement that has no value and did nothing to see, such as an import. */
export interface Outcome {
  /** Written from the value's structure, so that equal values have equal text, and others do not. */
  value?: string;
  printed?: string;
  /** Only the type is compared. */
  raises?: { type: string; message: string };
  /** What a call did to its arguments, such as `items becomes [1]`. */
  changes?: string;
  /** It did not come back: `hangs`, `exits with 3`, `crashes` or `runs out of memory`. */
  ends?: string;
  /** Why there is no outcome: the set-up failed, or a statement that this one needs did. */
  notRun?: string;
}

export interface Run {
  /** One for each statement. */
  outcomes: Outcome[];
  /** The watched lines that its statements executed, as `path:line`. Absent where that cannot be known. */
  reached?: string[];
  /** The same for each statement, where the language can tell. */
  reachedBy?: string[][];
  /** Where calls are followed: for each error that was raised, the project's lines on its stack, the innermost first. */
  failedAt?: string[][];
}

export interface RunLimits {
  /** For each statement. A set-up has `PROBE_LIMITS.setupMs`. */
  statementMs: number;
  /** As `Date.now()`. No script starts after it, and those that did not are `notRun`. */
  deadline?: number;
  /** For speed, a script may see a little of what those before it did. What it shows must then be confirmed. */
  isRough?: boolean;
}

export const PROBE_LIMITS = {
  statementMs: 5000,
  setupMs: 120_000,
  memoryMb: 2048,
  /** Of a value's text, and of what a statement prints. A longer text is cut, and ends in a hash of the whole. */
  textLength: 2000,
  /** Drawn from an iterator. */
  items: 50,
  fileBytes: 1024 * 1024,
} as const;

export const OUT_OF_TIME = 'the time was up';
/** A script took its arguments from a call inside the project, and this subject does not make that call. */
export const CALL_NOT_MADE = 'the call that it stops at is not made';

/** Equal outcomes have equal text. */
export function textOf({ value, printed, raises, changes, ends, notRun }: Outcome): string {
  if (notRun !== undefined) return `could not run: ${notRun}`;
  const parts = [
    printed ? `prints ${JSON.stringify(printed.replace(/\n$/, ''))}` : undefined,
    ends ?? (raises ? `raises ${raises.type}` : value),
    changes,
  ];
  return parts.filter((part) => part !== undefined).join('; ') || 'runs';
}

export function isFailure({ raises, ends }: Outcome): boolean {
  return raises !== undefined || ends !== undefined;
}

/** The whole probe file. */
export function sourceOf({ setup, statements }: Script): string {
  return `${[...setup, ...statements].join('\n')}\n`;
}

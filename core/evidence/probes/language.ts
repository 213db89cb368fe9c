import type { Checkout } from '../../checkout/checkout';
import type { FileChange, Tree } from '../../patch/tree';
import type { Codebase } from '../../repo/codebase';
import type { SyntaxReader } from '../../repo/syntax';
import type { SymbolImpact } from '../review/assessment';
import type { ReviewedFile } from '../review/reviewed-file';
import type { LanguageName, Outcome, Run, RunLimits, Script } from './script';

/** The base or one candidate, ready to run code. Its tests are always the base's, so that only its code differs. */
export interface Subject {
  checkout: Checkout;
  /** By path, the lines to report as reached: those that it changed, or on the base those that any candidate did. */
  watched: ReadonlyMap<string, readonly number[]>;
  /** Where the language can, every function of the project that is called is reported too, by its first line. */
  followsCalls?: boolean;
  /** For what is costly to build and the same for all. Only the base can write there, so no candidate reaches a rival. */
  commons?: { folder: string; isOurs: boolean };
}

/** Runs scripts on one subject, one call at a time. It stays warm between calls, and starts again by itself after a crash. */
export interface Session {
  /** A run for each script. Whatever a script does costs that statement only, and is never thrown. */
  run(scripts: readonly Script[], limits: RunLimits): Promise<Run[]>;
  close(): Promise<void>;
}

/** An input that was found somewhere, and that the search starts from. */
export interface Seed {
  script: Script;
  source: 'issue' | 'candidate' | 'test' | 'docs' | 'call' | 'signature' | 'file' | 'model';
  /** For `candidate`: whose test or script it comes from. */
  author?: string;
  /** By statement: the result that its source gives, as code or as printed. An issue may state the wrong one. */
  stated?: (string | undefined)[];
}

/** What seeds are found in. */
export interface Scene {
  issue: string;
  /** The base's files, and all their paths. */
  tree: Tree;
  paths: readonly string[];
  /** The base's code, for finding who defines or uses a name. Absent if it is too large to search. */
  codebase?: Codebase;
  syntax: SyntaxReader;
  /** Identical ones once. `impact` has the definitions that each changes, with their callers and tests. */
  candidates: readonly { id: string; changes: readonly FileChange[]; files: ReviewedFile[]; impact: SymbolImpact[] }[];
  /** Before there are candidates, the files that they are likely to change. */
  suspects?: readonly string[];
  /** For seeds that are found by running the project's own tests. */
  base: Subject;
  runOnBase: (scripts: readonly Script[], limits: RunLimits) => Promise<Run[]>;
  /** As `Date.now()`: when the search ends. The search sets it. */
  deadline: number;
  signal?: AbortSignal;
}

/** The outcome that the user wants of a script's last statement. */
export interface Expectation {
  script: Script;
  outcome: Outcome;
  /** What the base and the candidates gave instead. A test must fail on each. */
  unwanted?: Outcome[];
}

/** All that is particular to probing one language. */
export interface Language {
  name: LanguageName;
  /** Without the dot. The first is that of the scripts which the search writes. */
  extensions: readonly string[];
  /** A probe file's top-level statements, as they are written. Throws an `InputError` that names a line that is wrong. */
  split(text: string, name: string, syntax: SyntaxReader): Promise<string[]>;
  /** Each call of a session has a price, so scripts are best given all at once. */
  compiles?: boolean;
  /** Starts nothing yet. */
  open(subject: Subject): Session;
  /** In batches, the most promising first, so that the search can begin with the first. */
  seeds?(scene: Scene): AsyncIterable<Seed[]>;
  /** Statements that the user typed, with the imports that they leave out. */
  withImports?(statements: string[], scene: Scene): Promise<Script | undefined>;
  /** A new test file in the project's own framework, with a test for each expectation that can be written as one. */
  regressionTests?(
    expectations: readonly Expectation[],
    project: Pick<Scene, 'tree' | 'paths' | 'syntax'> & { changed: readonly string[] },
  ): Promise<{ path: string; text: string; count: number } | undefined>;
}

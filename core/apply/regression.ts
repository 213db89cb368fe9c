import type { Expectation } from '../evidence/probes/language';
import { LANGUAGES } from '../evidence/probes/languages';
import type { LanguageName } from '../evidence/probes/script';
import { isFile, type FileChange, type Tree } from '../patch/tree';
import { SyntaxReader } from '../repo/syntax';
import { plural } from '../support/text';
import type { TestFile } from './selection';

export interface ExpectedOutcome extends Expectation {
  language: LanguageName;
  /** Whether the candidates that are applied were seen to give it. */
  wasRun: boolean;
}

export interface Expected {
  outcomes: ExpectedOutcome[];
  /** What was left out, and why. */
  notes: string[];
}

/** Where the patch goes, as it is before. */
export interface Project {
  tree: Tree;
  paths: readonly string[];
  changes: readonly FileChange[];
}

export interface RegressionTests {
  files: TestFile[];
  changes: FileChange[];
  notes: string[];
}

/** A new test file for each language. No file that exists, or that the patch writes, is touched. */
export async function regressionTestsOf({ outcomes, notes }: Expected, project: Project): Promise<RegressionTests> {
  const tests: RegressionTests = { files: [], changes: [], notes: [...notes] };
  const { tree, paths } = project;
  const changed = project.changes.map(({ path }) => path);
  const syntax = new SyntaxReader();
  try {
    for (const language of LANGUAGES) {
      const own = outcomes.filter((one) => one.language === language.name);
      if (own.length === 0) continue;
      const file = await language.regressionTests?.(own, { tree, paths, changed, syntax });
      const missing = own.length - (file?.count ?? 0);
      if (missing > 0) tests.notes.push(`${plural(missing, 'wanted outcome')} could not be written as a test.`);
      if (!file) continue;
      const content = Buffer.from(file.text);
      const path = await freePath(file.path, content, tree, changed);
      tests.files.push({ path, count: file.count });
      tests.changes.push({ path, after: { mode: '100644', content } });
    }
  } finally {
    await syntax.close();
  }
  return tests;
}

/** An ignored file is in no list of paths, so the tree has the last word. The number goes where runners do not look. */
async function freePath(wanted: string, content: Buffer, tree: Tree, changed: readonly string[]): Promise<string> {
  for (let number = 1; ; number++) {
    const path = number === 1 ? wanted : wanted.replace(/([._-](test|spec))?\.[^./]+$/, `_${number}$&`);
    const entry = (await tree.read([path])).get(path);
    if (!changed.includes(path) && (!entry || (isFile(entry) && entry.content.equals(content)))) return path;
  }
}

import { withText } from '../../core/authors/built-in/file-text';
import { Project, readableText } from '../../core/authors/built-in/project';
import { newSyntaxError } from '../../core/authors/built-in/syntax-check';
import { roleOf } from '../../core/patch/file-roles';
import { isFile, type FileChange, type FileState } from '../../core/patch/tree';
import { pairsOf, writePatch } from '../../core/patch/write';
import { grammarOf } from '../../core/repo/grammars';
import { LinedText } from '../../core/repo/syntax-tree';
import { sha256 } from '../../core/support/hash';
import { shuffled } from '../../core/support/shuffle';
import { Suites } from '../../core/evidence/tests/suites';
import type { TestRun } from '../../core/evidence/tests/test-run';
import { hasPassed } from './checks';
import { mutableFunctions, type MutableFunction, type Mutation } from './mutations';
import { filesAfter, type Proposal } from './proposal';
import { inTurns, type Lead, type Workshop } from './source';
import { issueFromSymptoms } from './symptoms';

export interface Target extends MutableFunction {
  path: string;
  file: FileState;
  text: string;
}

const MOST_FILES = 200;
const LARGEST_FILE = 300_000;
const BUGS_IN_A_FUNCTION = 2;
const NOT_THE_PRODUCT =
  /(^|\/)(examples?|bench\w*|scripts|dist|build|vendor|third_party)\/|\.(d\.ts|pyi)$|\.config\.\w+$/;

export function isProductCode(path: string, suites: Suites): boolean {
  const isSource = grammarOf(path) !== undefined && roleOf({ path, kind: 'modify' }) === 'source';
  return isSource && !suites.isTestFile(path) && !NOT_THE_PRODUCT.test(path);
}

/** Functions that could be given a bug, in an order that the seed decides and that takes the files in turn. */
export async function targetsOf({ checks, syntax, test, seed }: Workshop): Promise<Target[]> {
  const project = new Project(checks.repository, checks.head, syntax);
  const suites = new Suites(test);
  const paths = (await project.paths()).filter((path) => isProductCode(path, suites));
  const chosen = shuffled(paths, String, seed).slice(0, MOST_FILES);
  const entries = await project.tree.read(chosen);
  const byFile: Target[][] = [];
  for (const path of chosen) {
    checks.signal?.throwIfAborted();
    const [file, text] = [entries.get(path), readableText(path, entries.get(path))];
    if (!isFile(file) || text === undefined || text.length > LARGEST_FILE) continue;
    const source = new LinedText(text);
    const { tree } = await syntax.parse(path, source, [[1, source.lineCount]]);
    const functions = tree ? mutableFunctions(tree).map((one) => ({ ...one, path, file, text })) : [];
    byFile.push(shuffled(functions, ({ trap }) => `${path} ${trap.start}`, seed));
  }
  return inTurns(byFile);
}

function textWith({ text }: Target, { start, end, text: replacement }: Mutation): string {
  return text.slice(0, start) + replacement + text.slice(end);
}

function changeOf(target: Target, mutation: Mutation): FileChange {
  const { path, file } = target;
  return { path, before: file, after: { ...file, content: withText(file.content, textWith(target, mutation)) } };
}

function runWith({ checks, test, setup }: Workshop, change: FileChange): Promise<TestRun> {
  return checks.run({ commit: checks.head, files: filesAfter([change]), test, setup });
}

/** It needs no coverage tool, so it works with any runner. */
export async function isCovered(workshop: Workshop, target: Target): Promise<boolean> {
  return !hasPassed(await runWith(workshop, changeOf(target, target.trap)));
}

export function mutationLeads(workshop: Workshop, targets: readonly Target[]): Lead[] {
  return targets.map((target) => async () => {
    if (!(await isCovered(workshop, target))) return [];
    const { path, text } = target;
    const mixed = shuffled(target.mutations, ({ start, kind }) => `${path} ${start} ${kind}`, workshop.seed);
    const proposals: Proposal[] = [];
    for (const mutation of new Map(mixed.map((one) => [one.kind, one])).values()) {
      if (proposals.length === BUGS_IN_A_FUNCTION) break;
      if (await newSyntaxError(workshop.syntax, path, text, textWith(target, mutation))) continue;
      const change = changeOf(target, mutation);
      const patch = await writePatch(pairsOf([change]));
      proposals.push({
        id: `mutation-${sha256(patch).slice(0, 10)}`,
        source: `mutation:${mutation.kind}`,
        issue: issueFromSymptoms(await runWith(workshop, change), [change]),
        base_commit: workshop.checks.head,
        bug_patch: patch,
        test_command: workshop.test,
        setup_command: workshop.setup,
      });
    }
    return proposals;
  });
}

import { afterAll, expect, test } from 'vitest';
import { sourceEditOf } from '../../core/agreement/source-edit';
import { patchFromChanges } from '../../core/patch/from-changes';
import type { FileChange } from '../../core/patch/tree';
import { CodeFile } from '../../core/repo/code-file';
import { Codebase } from '../../core/repo/codebase';
import { SyntaxReader } from '../../core/repo/syntax';
import { assess, findingsOf, review } from '../../core/evidence/review/review';
import { reviewedFiles } from '../../core/evidence/review/reviewed-file';

const syntax = new SyntaxReader();
afterAll(() => syntax.close());

/** Whole files in which a line starting with + is added and one starting with - is removed. */
export type Edits = Record<string, string>;

export interface Setting {
  issue?: string;
  rivals?: Edits[];
  textOnly?: boolean;
}

function sideOf(text: string, side: '+' | '-') {
  const lines = text.split('\n').filter((line) => !line.startsWith(side === '+' ? '-' : '+'));
  return lines.length ? lines.map((line) => `${line.startsWith(side) ? line.slice(1) : line}\n`).join('') : undefined;
}

function changesOf(edits: Edits): FileChange[] {
  const stateOf = (text?: string) =>
    text === undefined ? undefined : { mode: '100644' as const, content: Buffer.from(text) };
  return Object.entries(edits)
    .filter(([, text]) => /^[-+]/m.test(text))
    .map(([path, text]) => ({ path, before: stateOf(sideOf(text, '-')), after: stateOf(sideOf(text, '+')) }));
}

export async function reviewOf(edits: Edits, { issue = '', rivals = [], textOnly = false }: Setting = {}) {
  const changes = changesOf(edits);
  const patch = patchFromChanges(changes);
  const base = new Map(
    Object.entries(edits).flatMap(([path, text]) =>
      sideOf(text, '-') ? [[path, new CodeFile(path, sideOf(text, '-')!)] as const] : [],
    ),
  );
  const result = await review({
    issue,
    files: await reviewedFiles(patch, textOnly ? undefined : changes, syntax),
    edit: sourceEditOf(patch),
    rivals: rivals.map((rival) => sourceEditOf(patchFromChanges(changesOf(rival)))),
    codebase: textOnly ? undefined : new Codebase(base, changes),
    settings: new Map(),
    syntax,
  });
  return { ...assess(findingsOf(result.observations, new Map()), new Set()), impact: result.impact };
}

export type Case = [expected: 'error' | 'warning' | 'info' | 'none', edits: Edits, setting?: Setting];

/** One test for each case: the gravest finding of the rule, or none. */
export function check(rule: string, ...cases: Case[]) {
  cases.forEach(([expected, edits, setting], index) =>
    test(`${rule} ${index}: ${expected} in ${Object.keys(edits)[0]}`, async () => {
      const { findings } = await reviewOf(edits, setting);
      expect(findings.find((finding) => finding.rule === rule)?.severity ?? 'none').toBe(expected);
    }),
  );
}

/** A body inside a function `run(x)`, in each language. Python and Ruby bodies bring their own indentation. */
export const py = (body: string): Edits => ({ 'src/a.py': `def run(x):\n${body}` });
export const js = (body: string): Edits => ({ 'src/a.js': `export function run(x) {\n${body}\n}` });
export const ts = (body: string): Edits => ({ 'src/a.ts': `export function run(x: string) {\n${body}\n}` });
export const go = (body: string): Edits => ({ 'src/a.go': `package a\nfunc Run(x string) error {\n${body}\n}` });
export const java = (body: string): Edits => ({ 'src/A.java': `class A {\nint run(String x) {\n${body}\n}\n}` });
export const rust = (body: string): Edits => ({ 'src/a.rs': `pub fn run(x: u32) -> u32 {\n${body}\n}` });
export const cpp = (body: string): Edits => ({ 'src/a.cpp': `int run(int x) {\n${body}\n}` });
export const cs = (body: string): Edits => ({ 'src/A.cs': `class A {\nint Run(string x) {\n${body}\n}\n}` });
export const ruby = (body: string): Edits => ({ 'lib/a.rb': `def run(x)\n${body}\nend` });
export const php = (body: string): Edits => ({ 'src/a.php': `<?php\nfunction run($x) {\n${body}\n}` });
export const TEXT: Setting = { textOnly: true };

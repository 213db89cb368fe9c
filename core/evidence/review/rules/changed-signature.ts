import { definedName } from '../../../agreement/scopes';
import type { CodeFile } from '../../../repo/code-file';
import { usesOf, type Use } from '../../../repo/references';
import {
  callsOf,
  misfit,
  parametersOf,
  passes,
  signatureText,
  type Call,
  type Parameter,
} from '../../../repo/signatures';
import type { LineRange } from '../../../repo/syntax';
import { plural } from '../../../support/text';
import type { ChangedSymbol } from '../changed-symbols';
import type { RelatedLocation } from '../finding';
import { isInTest } from '../impact';
import type { ReviewedFile } from '../reviewed-file';
import { hitAt, type Hit, type Rule, type Subject } from '../rule';

const MOST_FILES_PARSED = 50;

interface Affected {
  broken: RelatedLocation[];
  /** Calls that still fit, but rely on a default that has changed. */
  shifted: RelatedLocation[];
  breaksProduct: boolean;
}

const noneAffected = (): Affected => ({ broken: [], shifted: [], breaksProduct: false });

export const changedSignature: Rule = {
  name: 'changed-signature',
  criterion: 'side-effects',
  severity: 'error',
  summary:
    "A function's parameters change so that calls no longer fit. It is a warning if only tests break, in JavaScript, or for a changed default that calls rely on, and a change that breaks no call is information.",
  async check(subject) {
    const hits = subject.source.filter((file) => !file.after?.tree).flatMap(inText);
    for (const symbol of subject.symbols) {
      const hit = await inTrees(symbol, subject);
      if (hit) hits.push(hit);
    }
    return hits;
  },
};

function inText(file: ReviewedFile): Hit[] {
  const listOf = (code: string): string => code.slice(code.indexOf('('), code.lastIndexOf(')')).replace(/\s/g, '');
  return file.runs.flatMap(({ added, removed }) =>
    removed.slice(0, 50).flatMap((old) => {
      const name = old.code.includes('(') && !/\bclass\b/.test(old.code) ? definedName(old.code) : undefined;
      const line = name && added.find(({ code }) => definedName(code) === name);
      return line && listOf(line.text) !== listOf(old.text)
        ? hitAt({ file, line }, `The signature of \`${name}\` changes. Its callers were not checked.`, {
            severity: 'info',
          })
        : [];
    }),
  );
}

async function inTrees(symbol: ChangedSymbol, subject: Subject): Promise<Hit | undefined> {
  const { file, fullName, before, after } = symbol;
  const [oldTree, newTree] = [file.before?.tree, file.after?.tree];
  if (!oldTree || !newTree) return undefined;
  const old = before.find(
    (one) => one.callable && !after.some((other) => signatureText(other, newTree) === signatureText(one, oldTree)),
  );
  const now = after.find(
    (one) => one.callable && !before.some((other) => signatureText(other, oldTree) === signatureText(one, newTree)),
  );
  if (!old || !now) return undefined;

  const [was, is] = [parametersOf(old, oldTree), parametersOf(now, newTree)];
  // JavaScript has no way to mark a parameter optional but to test it.
  const body = newTree.textOf(now.node);
  for (const parameter of file.language === 'javascript' ? is : [])
    parameter.optional ||= isTested(parameter.name, body);
  const canCheck =
    subject.codebase !== undefined && newTree.errorLine === undefined && before.length === 1 && after.length === 1;
  const { broken, shifted, breaksProduct } = canCheck ? await affectedCalls(symbol, was, is, subject) : noneAffected();
  const hit = {
    file,
    line: newTree.lineOf(now.node),
    evidence: `${signatureText(old, oldTree)} → ${signatureText(now, newTree)}`,
  };
  if (broken.length > 0) {
    const severity = file.language === 'javascript' || !breaksProduct ? 'warning' : 'error';
    return {
      ...hit,
      severity,
      related: broken,
      message: `The new signature of \`${fullName}\` breaks ${plural(broken.length, 'call')}.`,
    };
  }
  if (shifted.length > 0) {
    return {
      ...hit,
      severity: 'warning',
      related: shifted,
      message: `A default of \`${fullName}\` changes, and with it the meaning of ${plural(shifted.length, 'call')}.`,
    };
  }
  const outcome = canCheck ? 'No call in the repository was found to break.' : 'Its callers were not checked.';
  return file.role === 'source' && now.isPublic
    ? { ...hit, severity: 'info', message: `The signature of \`${fullName}\` changes. ${outcome}` }
    : undefined;
}

function isTested(name: string, body: string): boolean {
  const word = name.replaceAll('$', '\\$');
  return new RegExp(
    String.raw`(if \(|!|typeof |&& |\|\| )${word}\b(?![.([])|\b${word} *(&&|\|\||\?|[=!]==? *(undefined|null))`,
  ).test(body);
}

async function affectedCalls(
  { file, name, owner }: ChangedSymbol,
  was: Parameter[],
  is: Parameter[],
  { codebase, syntax }: Subject,
): Promise<Affected> {
  const found = noneAffected();
  const onlyExtends =
    is.every((now, index) => (was[index] ? JSON.stringify(was[index]) === JSON.stringify(now) : now.optional)) &&
    is.length >= was.length;
  if (!codebase || onlyExtends) return found;

  const byFile = new Map<CodeFile, Use[]>();
  for (const use of usesOf({ path: file.path, name, owner }, codebase)) {
    if (use.kind === 'call' && use.certain) byFile.set(use.file, [...(byFile.get(use.file) ?? []), use]);
  }
  for (const [caller, uses] of [...byFile].slice(0, MOST_FILES_PARSED)) {
    const { tree } = await syntax.parse(
      caller.path,
      caller,
      uses.map(({ line }): LineRange => [line, line]),
    );
    for (const call of tree ? callsOf(tree) : []) {
      if (!uses.some((use) => use.line === call.line && use.name === call.name)) continue;
      // A call that fitted neither is of something else.
      if (misfit(call, was) !== undefined && !codebase.isNew(caller.path, call.line, call.endLine)) continue;
      const isRewritten = codebase.isNew(caller.path, call.line, call.endLine);
      const problem = misfit(call, is) ?? (isRewritten ? undefined : swapped(call, was, is));
      const relied = is.find(
        (now) =>
          !passes(call, now, is) &&
          was.some(
            (old) =>
              old.name === now.name && old.defaultValue && now.defaultValue && old.defaultValue !== now.defaultValue,
          ),
      );
      found.breaksProduct ||= problem !== undefined && !isInTest({ file: caller, line: call.line });
      if (problem) found.broken.push({ file: caller.path, line: call.line, message: `This call ${problem}` });
      else if (relied)
        found.shifted.push({
          file: caller.path,
          line: call.line,
          message: `This call relies on the default of \`${relied.name}\``,
        });
    }
  }
  return found;
}

function swapped(call: Call, was: readonly Parameter[], is: readonly Parameter[]): string | undefined {
  const index = was
    .slice(0, call.positional)
    .findIndex(
      ({ name, rest }, at) =>
        !rest && is[at] && is[at].name !== name && is.some((now) => now.name === name && !now.namedOnly),
    );
  return index === -1
    ? undefined
    : `passes \`${was[index]?.name ?? ''}\` where \`${is[index]?.name ?? ''}\` is now expected`;
}

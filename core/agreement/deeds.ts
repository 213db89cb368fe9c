import { redact } from '../support/redact';
import { collect, surplus } from './bags';
import { isName } from './code-lines';
import { definedName, indentOf } from './scopes';
import { sharedEnds } from './shared-ends';
import type { SourceEdit } from './source-edit';
import { bare, closerOf, conditionOf, quote, statementsOf, type Statement, type Token } from './statements';

/** One thing that an edit does. */
export interface Deed {
  path: string;
  /** The definition that it is done in, if the patch shows one. */
  scope?: string;
  /** How likely this kind of deed is to be the point of a patch. */
  weight: number;
  /** With at most `room` characters of code. */
  words: (room: number) => string;
}

type Wording = Pick<Deed, 'weight' | 'words'>;

// The point of a patch is seldom further in, and statements are compared in pairs.
const MOST_RUNS = 40;
const MOST_STATEMENTS = 60;
const DEFINITION_WEIGHT = 2.8;
const IMPORT = /^(import|from \S+( \. \S+)* import|from \.|use|using|# include) |= require \(/;
const EXITS: Record<string, string> = { return: 'returns early', continue: 'skips an item', break: 'leaves the loop' };

export function deedsOf({ runs }: SourceEdit): Deed[] {
  const sides = runs
    .slice(0, MOST_RUNS)
    .map((run) => ({ run, removed: statementsOf(run, 'removed'), added: statementsOf(run, 'added') }));
  const [gone, come] = [collect(sides, ({ removed }) => removed), collect(sides, ({ added }) => added)];
  const [goneKeys, comeKeys] = [new Set(gone.map(({ key }) => key)), new Set(come.map(({ key }) => key))];
  const oldNames = new Set(gone.map(({ line }) => definedName(line.text)));
  const newNames = new Set(
    come.map(({ line }) => definedName(line.text)).filter((name) => name && !oldNames.has(name)),
  );

  return sides.flatMap(({ run, removed, added }) => {
    const unmatched = new Set(
      removed.filter((old) => isTelling(old) && !comeKeys.has(old.key)).slice(0, MOST_STATEMENTS),
    );
    const fresh = added.filter(isTelling).slice(0, MOST_STATEMENTS);
    const pairs = pairUp(
      [...unmatched],
      fresh.filter(({ key }) => !goneKeys.has(key)),
    );
    const deeds = fresh.map((now): [Statement, Wording | undefined] => {
      const old = pairs.get(now);
      if (old) unmatched.delete(old);
      if (goneKeys.has(now.key)) return [now, shifted(now, removed)];
      return [now, old ? changed(old, now) : inserted(now, added[added.indexOf(now) + 1])];
    });
    for (const old of unmatched) deeds.push([old, deleted(old, added.length === 0)]);
    return deeds.flatMap(([{ where, line, key }, wording]) => {
      if (!wording) return [];
      const isWhole = definedName(line.text) !== undefined && wording.weight <= DEFINITION_WEIGHT;
      const scope = where.names.at(isWhole ? -2 : -1);
      // A new helper matters less than the place that now calls it.
      const weight = IMPORT.test(key) ? 0.5 : newNames.has(scope) ? wording.weight / 2 : wording.weight;
      return { words: wording.words, path: run.path, scope, weight };
    });
  });
}

function isTelling({ values, tokens }: Statement): boolean {
  // The end of a sentence, where a hunk lies wholly in a docstring.
  if (values.at(-1) === '.') return false;
  const text = tokens.map(({ written }) => written).join('');
  const isCode = values.some((value) => /[\w"]/.test(value) && !/^(else|try|end|do|finally)$/.test(value));
  return isCode && redact(text) === text;
}

/** Each added statement with the removed one that it is a new version of. */
function pairUp(removed: readonly Statement[], added: readonly Statement[]): Map<Statement, Statement> {
  const [onlyOld, onlyNew] = [removed[0], added[0]];
  if (!onlyOld || !onlyNew) return new Map();
  if (removed.length * added.length === 1) return new Map([[onlyNew, onlyOld]]);
  const [olds = [], news = []] = [removed, added].map((statements) =>
    statements.map((statement) => ({
      statement,
      words: statement.values.filter((value) => /[\w"]/.test(value)),
      kind: `${String(!conditionOf(statement))} ${statement.where.names.at(-1)}`,
    })),
  );
  const scored = collect(olds, ({ statement: old, words: before, kind }) =>
    news
      .filter((one) => one.kind === kind)
      .map(({ statement: now, words: after }) => {
        const shared = before.length - surplus(before, after).length;
        const likeness = shared / (before.length + after.length) + (old.values[0] === now.values[0] ? 0.2 : 0);
        return { old, now, likeness };
      }),
  );
  const pairs = new Map<Statement, Statement>();
  for (const { old, now } of scored.filter(({ likeness }) => likeness >= 0.3).sort((a, b) => b.likeness - a.likeness)) {
    if (!pairs.has(now) && ![...pairs.values()].includes(old)) pairs.set(now, old);
  }
  return pairs;
}

function saying(weight: number, verb: string, code: readonly Token[], after = ''): Wording {
  return { weight, words: (room) => `${verb} ${quote(code, room - after.length)}${after}` };
}

/** Two pieces of code, if both fit. One that is whole says more than two that are cut. */
function sayingBoth(
  verb: string,
  first: readonly Token[],
  link: string,
  second: readonly Token[],
  otherwise: Wording,
): Wording {
  const words = (room: number): string => {
    const code = [quote(first, Infinity), quote(second, Infinity)];
    return code.join('').length <= room ? `${verb} ${code.join(` ${link} `)}` : otherwise.words(room);
  };
  return { weight: otherwise.weight, words };
}

function shifted(now: Statement, removed: readonly Statement[]): Wording | undefined {
  const old = removed.find(({ key }) => key === now.key);
  if (!old) return saying(1.8, 'moves', bare(now.tokens));
  const by = indentOf(now.line.text) - indentOf(old.line.text);
  return by === 0 ? undefined : saying(1, by > 0 ? 'indents' : 'unindents', bare(now.tokens));
}

function deleted(old: Statement, isAllThatHappens: boolean): Wording {
  const name = definedName(old.line.text);
  if (name) return { weight: DEFINITION_WEIGHT, words: () => `removes \`${name}\`` };
  const condition = conditionOf(old)?.condition;
  const weight = isAllThatHappens ? 3 : 1.5;
  return condition?.length
    ? saying(weight + 0.5, 'removes the check', condition)
    : saying(weight, 'removes', bare(old.tokens));
}

function inserted(now: Statement, next: Statement | undefined): Wording {
  const name = definedName(now.line.text);
  if (name) return { weight: DEFINITION_WEIGHT, words: () => `adds \`${name}\`` };
  const caught = now.values.findIndex((value) => /^(except|catch|rescue)$/.test(value));
  if (caught === 0 || caught === 1) return saying(4, 'adds', bare(now.tokens.slice(caught)));
  const { condition = [], rest = [] } = conditionOf(now) ?? {};
  if (condition.length === 0)
    return saying(/^(return|raise|throw)$/.test(now.values[0] ?? '') ? 3.2 : 3, 'adds', bare(now.tokens));
  const isInside = next && indentOf(next.line.text) > indentOf(now.line.text);
  const [exit, ...value] = bare(rest.length > 0 ? rest : isInside ? next.tokens : []);
  if (exit?.value === 'return' && value.length > 0)
    return sayingBoth('returns', value, 'if', condition, saying(5, 'returns early if', condition));
  if (/^(raise|throw)$/.test(exit?.value ?? '')) return saying(5, `${exit?.value ?? ''}s an error if`, condition);
  const verb = exit && Object.hasOwn(EXITS, exit.value) ? EXITS[exit.value] : undefined;
  return verb ? saying(5, `${verb} if`, condition) : saying(4.2, 'adds a branch for', condition);
}

function changed(old: Statement, now: Statement): Wording {
  const [oldCondition, condition] = [conditionOf(old)?.condition, conditionOf(now)?.condition];
  const textOf = (tokens: readonly Token[] = []): string => tokens.map(({ value }) => value).join(' ');
  const isCondition = !!oldCondition?.length && !!condition?.length && textOf(oldCondition) !== textOf(condition);
  const [before, after] = isCondition ? [oldCondition, condition] : [bare(old.tokens), bare(now.tokens)];
  if (textOf(before) === textOf(after)) return saying(0.2, 'now has', now.tokens);
  const { head, tail } = sharedEnds(before, after);
  const [was, is] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  const weight = isCondition ? 5 : 4.5;
  const trimmed = (tokens: Token[]): Token[] => bare(tokens.slice(Number(tokens[0]?.value === ',')));
  if (was.length > 0 && is.length > 0) {
    const words = (room: number): string =>
      `${isCondition ? 'now checks' : 'now has'} ${quote(quote(after, Infinity).length < 50 ? after : is, room)}`;
    return sayingBoth('replaces', was, 'with', is, { weight, words });
  }
  const [verb, link, code] = was.length > 0 ? ['drops', 'from', trimmed(was)] : ['adds', 'to', trimmed(is)];
  if (code.length === 0) return saying(1, 'now has', after);
  const values = before.map(({ value }) => value);
  const call = values.findLastIndex((value, at) => value === '(' && at < head && closerOf(values, at) >= head);
  const callee = values[call - 1] ?? '';
  if (isName(callee)) return saying(weight, verb, code, ` ${link} \`${callee}(…)\``);
  return sayingBoth(
    verb,
    code,
    isCondition ? `${link} the check` : link,
    before,
    saying(weight, verb, code, ` ${link} a ${isCondition ? 'condition' : 'line'}`),
  );
}

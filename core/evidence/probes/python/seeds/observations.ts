import { withQueriesCounted } from './django';
import { observedBy, type Step } from './assertions';
import { ASSIGNS, boundBy, isExpression, readBy, variablesIn, withValue } from './names';
import {
  blockOf,
  indented,
  itemsOf,
  lastBrackets,
  maskOf,
  oneLine,
  splitOutside,
  type Block,
  type Statement,
} from './statements';

const MOST_ROUNDS = 30;
const MOST_STEPS = 400;
/** These only check what the body does, so the body can stand alone. */
const CHECKING = /^[\w.]*\b(subTest|assert\w+|raises|warns\w*|ignore_warnings|catch_warnings|deprecated_call)\(/;

/** The body of a test or script as flat statements that show their values and assert nothing. */
export function observationsOf(statements: readonly Statement[], known = new Map<string, string>()): Step[] {
  const steps: Step[] = [];
  for (const statement of statements) {
    if (steps.length > MOST_STEPS) break;
    const block = blockOf(statement);
    if (block) steps.push(...ofBlock(statement, block, known));
    else for (const code of splitOutside(statement.text, /;/)) steps.push(...ofSimple(code, known));
  }
  return steps.slice(0, MOST_STEPS);
}

function ofSimple(code: string, known: Map<string, string>): Step[] {
  if (
    /^([rub]?["']|\.\.\.$|$|(pass|raise|break|continue|global|nonlocal)\b)/.test(code) &&
    !/\w\(/.test(maskOf(code).replace(/^raise.*/s, ''))
  )
    return [];
  if (/^return\b/.test(code)) return code.includes('(') ? (observedBy(`assert ${code.slice(6)}`) ?? []) : [];
  const [target = '', value] = splitOutside(code, ASSIGNS);
  if (value !== undefined) known.set(target, value);
  return observedBy(code) ?? [{ code: code.length < 400 ? oneLine(code) : code }];
}

function ofBlock({ text }: Statement, block: Block, known: Map<string, string>): Step[] {
  const { keyword, body, rest } = block;
  const header = oneLine(block.header);
  const subject = header.slice(keyword.length).trim();
  if (block.name !== undefined || header.startsWith('async')) return [{ code: text }];
  // A fallback for a missing module has to stay whole.
  if (keyword === 'try' && /except \(?(Import|ModuleNotFound)Error/.test(rest) && body.length < 3)
    return [{ code: text }];
  const inner = observationsOf(body, known);
  if (keyword === 'try' || /^if (__name__ ==|not settings\.configured)/.test(header)) return inner;
  if (keyword === 'if') {
    // A script often checks by hand, and prints its verdict.
    if (inner.every(({ isLook }) => isLook) && /\b(print|return|raise|fail)\b/.test(text))
      return (observedBy(`assert ${subject}`) ?? []).map(({ code }) => ({ code, isLook: true }));
    return rest ? [{ code: text }] : enclosed(header, inner);
  }
  if (keyword === 'for') return unrolled(subject, inner, known) ?? enclosed(header, inner);
  if (keyword !== 'with') return [{ code: text }];

  const managers = itemsOf(subject);
  const kept = managers.filter((manager) => !CHECKING.test(manager));
  const failure = managers.map((manager) => /raises\w*\(\s*(?:\w+\.)*(\w+)/i.exec(manager)?.[1]).find(Boolean);
  const last = inner.at(-1);
  if (last && failure) Object.assign(last, { stated: `raises ${failure}`, isLook: isExpression(last.code) });
  if (managers.length === 1 && /^self\.assertNumQueries\([^,]*\)$/.test(subject)) return withQueriesCounted(inner);
  if (kept.length === 0) return inner;
  const opening = `with ${kept.join(', ')}`;
  // Where the body only looks, each look can have the context to itself.
  const onlyLooks = inner.every(({ isLook }) => isLook) && !/\bas\b/.test(maskOf(opening));
  return onlyLooks ? inner.flatMap((step) => enclosed(opening, [step])) : enclosed(opening, inner);
}

/** A block has no value, so what its body shows is collected, and shown after it. */
function enclosed(header: string, inner: readonly Step[]): Step[] {
  if (inner.length === 0) return [];
  const block = (lines: string[]): Step => ({ code: `${header}:\n${lines.map(indented).join('\n')}` });
  const shown = inner.filter(({ isLook }) => isLook);
  const [only] = shown;
  if (!only || only.stated?.startsWith('raises '))
    return [{ ...block(inner.map(({ code }) => code)), stated: only?.stated }];
  const name = `seen${'_'.repeat(Math.max(0, ...inner.flatMap(({ code }) => code.match(/\bseen_*\b/g) ?? []).map(({ length }) => length - 3)))}`;
  if (shown.length === 1 && header.startsWith('with')) {
    const lines = inner.map((step) => (step === only ? `${name} = ${step.code}` : step.code));
    return [block(lines), { ...only, code: name }];
  }
  const lines = inner.map((step) => (step.isLook ? `${name}.append(${step.code})` : step.code));
  return [{ code: `${name} = []` }, block(lines), { code: name, isLook: true }];
}

/** A loop over a table of cases becomes one run of its body for each case. */
function unrolled(subject: string, inner: readonly Step[], known: ReadonlyMap<string, string>): Step[] | undefined {
  const [targets = '', source = ''] = splitOutside(subject, /\bin\b/);
  const cases = casesIn(source, known);
  return cases?.slice(0, MOST_ROUNDS).flatMap((values) => withCase(targets, values, inner));
}

export function casesIn(source: string, known: ReadonlyMap<string, string> = new Map()): string[] | undefined {
  const [, name = source, view] = /^([\w.]+)\.(items)\(\)$/.exec(source) ?? [];
  const table = oneLine(known.get(name) ?? name);
  const literal = itemsOf(table).length > 1 ? { before: '', opener: '(', inside: table } : lastBrackets(table);
  if (literal?.before !== '' || splitOutside(literal.inside, /\bfor\b|(^|,) *\*/).length > 1) return undefined;
  if ((literal.opener === '{') !== (view !== undefined)) return undefined;
  return itemsOf(literal.inside).map((item) => (view ? `(${splitOutside(item, /:/).join(', ')})` : item));
}

/** The steps with the values in place of the names where that means the same, and else after an assignment. */
export function withCase(targets: string, values: string, steps: readonly Step[]): Step[] {
  const names = itemsOf(targets.replace(/^\((.*)\)$/, '$1'));
  const parts = names.length === 1 ? [values] : casesIn(values);
  if (parts?.length !== names.length || names.some((name) => !/^\w+$/.test(name)))
    return [{ code: `${targets} = ${values}` }, ...steps];
  const assignments: Step[] = [];
  let result = [...steps];
  for (const [index, name] of names.entries()) {
    const value = parts[index] ?? '';
    const users = result.filter(({ code }) => variablesIn(code).some((variable) => variable.name === name));
    const isPlain = users.every(
      ({ code }) => readBy(code).includes(name) && !boundBy(code).includes(name) && !/\bf"/.test(maskOf(code)),
    );
    const fits =
      isPlain &&
      users.every(({ code }) => withValue(code, name, value) !== code) &&
      (users.length <= 1 || !/[([{]/.test(maskOf(value)));
    if (!fits) assignments.push({ code: `${name} = ${value}` });
    result = result.map(({ code, stated, isLook }) => ({
      isLook,
      code: fits ? withValue(code, name, value) : code,
      stated: stated && withValue(stated, name, value),
    }));
  }
  return [...assignments, ...result];
}

/** Shows each variable that is given the result of a call and that nothing looks at afterwards. */
export function withAssignmentsShown(steps: readonly Step[]): Step[] {
  return steps.flatMap((step, index) => {
    const [name, ...others] = /^\w+ *=[^=].*\(/s.test(step.code) ? boundBy(step.code) : [];
    if (name === undefined || others.length > 0) return [step];
    const next = steps.slice(index + 1).find(({ code }) => [...readBy(code), ...boundBy(code)].includes(name));
    if (next && readBy(next.code).includes(name)) return [step];
    return [{ code: step.code }, { code: name, stated: step.stated }];
  });
}

/** Without a look that was just taken, and without a table of cases that has been written out. */
export function tidied(steps: readonly Step[]): Step[] {
  const read = new Set(steps.flatMap(({ code }) => readBy(code)));
  const kept: Step[] = [];
  let looks = new Map<string, Step>();
  for (const step of steps.map((one) => ({ ...one }))) {
    const [, table] = /^(\w+) = [([{]/.exec(step.code) ?? [];
    const twin = step.isLook ? looks.get(step.code) : undefined;
    // Two assertions on one call are there to see whether it repeats itself.
    if (twin && (twin.stated === undefined || step.stated === undefined)) twin.stated ??= step.stated;
    else if (table === undefined || read.has(table)) kept.push(step);
    if (!step.isLook) looks = new Map();
    else if (!twin) looks.set(step.code, step);
  }
  return kept;
}

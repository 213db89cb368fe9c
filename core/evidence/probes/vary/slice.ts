import type { Script } from '../script';
import type { Dialect } from './dialects';
import { withOnly } from './imported-names';
import { boundValue, expressionOf, sitesOf, type Program, type Statement, type Site } from './statements';
import {
  argumentsOf,
  calledName,
  calleeOf,
  isLiteral,
  isScope,
  partOf,
  rootOf,
  valueOf,
  within,
  type Term,
} from './terms';

const CHANGING_VERB =
  /^(add|append|assign|bulk|clear|close|configure|connect|create|del|delete|disable|discard|enable|extend|feed|fill|init|insert|load|next|pop|push|put|read|register|remove|reset|reverse|save|seed|seek|set|setattr|setdefault|setup|shift|sort|splice|unshift|update|use|write)(?![a-z])/;

function isChanging(call: Term): boolean {
  const name = calledName(call);
  return name !== 'set' || calleeOf(call)?.kind === 'member'
    ? CHANGING_VERB.test(
        calleeOf(call)?.type === 'selector_expression' ? name.charAt(0).toLowerCase() + name.slice(1) : name,
      )
    : false;
}

/** Whether a statement only looks at variables, so that its point is what an earlier one did to them. */
function onlyLooks(statement: Statement, dialect: Dialect): boolean {
  return statement.terms
    .flatMap((term) => within(term))
    .every(
      (term) =>
        term.kind !== 'call' ||
        argumentsOf(term).length === 0 ||
        dialect.builtins.has(rootOf(term).text) ||
        rootOf(term).text === 'fmt',
    );
}

/** How surely a statement changes one of the needed values, going by its look. */
function effectOn(
  needed: ReadonlySet<string>,
  program: Program,
  at: number,
  dialect: Dialect,
): 'likely' | 'possible' | undefined {
  const statement = program.all[at] as Statement;
  if (statement.terms.length === 0) return [...statement.uses].some((name) => needed.has(name)) ? 'likely' : undefined;
  const isOwn = (name: string): boolean => program.all.some(({ binds, isImport }) => !isImport && binds.has(name));
  let effect: 'possible' | undefined;
  for (const term of statement.terms.flatMap((one) => within(one, isScope))) {
    const target =
      term.kind === 'binding'
        ? partOf(term, 'left')
        : /^(delete|inc|dec)_statement|^update_exp/.test(term.type)
          ? term.parts[0]
          : undefined;
    if (target && (target.kind !== 'name' || term.kind !== 'binding')) {
      const { kind, text } = rootOf(target);
      if (kind === 'name' && (needed.has(text) || !isOwn(text))) return 'likely';
    }
    if (term.kind !== 'call') continue;
    const receiver = calleeOf(term)?.kind === 'member' ? rootOf(term) : undefined;
    const passed = argumentsOf(term).map((argument) => valueOf(argument).text.replace(/^&/, ''));
    const touched = [receiver?.text ?? '', ...passed].filter((name) => needed.has(name) && isOwn(name));
    const isMutable = (name: string): boolean => {
      const value = boundValue(program, name, at);
      return !value || !isLiteral(value);
    };
    if (isChanging(term)) {
      // What belongs to a library, such as a table or a registry, can be read through any other name.
      const isShared =
        receiver?.kind === 'name' &&
        !isOwn(receiver.text) &&
        (receiver !== calleeOf(term)?.parts[0] ||
          passed.length === 0 ||
          /^(register|configure|use|seed)/.test(calledName(term)));
      if (isShared || touched.some(isMutable)) return 'likely';
    }
    if (passed.length > 0 && !dialect.builtins.has(rootOf(term).text) && touched.some(isMutable)) effect = 'possible';
  }
  return effect;
}

/** The indices, in order, of the statements before `end` that these names need. The names that are left are unbound. */
export function neededBy(program: Program, names: Set<string>, end: number, dialect: Dialect, looks = false): number[] {
  const kept: number[] = [];
  let guesses = Number(looks);
  for (let at = end - 1; at >= 0; at--) {
    const { binds, uses, isImport, terms } = program.all[at] as Statement;
    const gives = [...binds].some((name) => names.has(name));
    const effect = gives || isImport ? undefined : effectOn(names, program, at, dialect);
    const isForItsEffect = at < program.setupLength && binds.size === 0;
    if (!gives && !isForItsEffect && effect !== 'likely' && !(effect === 'possible' && guesses-- > 0)) continue;
    kept.unshift(at);
    // `import a.b` and `import a.c` both bind `a`, and a loop or a condition may bind nothing.
    const isCertain = terms.every(({ type }) => !/^(import|if|for|for_in|while|try)_statement$/.test(type));
    if (isCertain) for (const name of binds) names.delete(name);
    for (const name of uses) names.add(name);
  }
  return kept;
}

/** `index` counts the set-up too. */
export function sliced(program: Program, index: number, tight: boolean, dialect: Dialect): Script {
  const { all, setupLength } = program;
  const last = all[index] as Statement;
  const names = new Set(last.uses);
  const kept = new Set(neededBy(program, names, index, dialect, expressionOf(last) && onlyLooks(last, dialect)));
  const isUnbound = [...names].some((name) => !dialect.builtins.has(name) && !all.some(({ binds }) => binds.has(name)));
  // A Go package's name need not be the end of its path.
  const mayBind = ({ isOpen, isImport, text }: Statement): boolean =>
    isOpen || (dialect.name === 'go' && isImport && /"[^"/]+\.[^"/]+\//.test(text));
  all.slice(0, index).forEach((statement, at) => {
    const isBare = statement.isImport && statement.binds.size === 0;
    if ((!tight && at < setupLength) || isBare || (isUnbound && mayBind(statement))) kept.add(at);
  });
  const used = new Set([...kept, index].flatMap((at) => [...(all[at]?.uses ?? [])]));
  for (const [at, { isImport, binds }] of all.slice(0, index).entries())
    if (isImport && [...binds].some((name) => names.has(name) || (name === 'inside' && used.has(name)))) kept.add(at);

  const texts = (from: number, to: number): string[] =>
    all.flatMap((statement, at) => {
      if (at < from || at >= to || !kept.has(at)) return [];
      const { text, terms, isImport } = statement;
      return tight && isImport && !(isUnbound && mayBind(statement)) ? withOnly(text, terms, used) : text;
    });
  return { setup: texts(0, setupLength), statements: [...texts(setupLength, index), last.text] };
}

/** The terms of the statements that the last one needs. A shared set-up holds others too. */
export function liveSites(program: Program, dialect: Dialect): Site[] {
  const { all } = program;
  const last = all.at(-1) as Statement;
  const needed = neededBy({ all, setupLength: 0 }, new Set(last.uses), all.length - 1, dialect);
  return sitesOf(program).filter(({ at }) => at >= program.setupLength || needed.includes(at));
}

import type { Callable } from './callables';
import type { Dialect } from './dialects';
import type { Hint } from './hints';
import type { Library, Target } from './library';
import { liveSites } from './slice';
import { boundValue, expressionOf, type Program, type Statement, type Site } from './statements';
import { argumentsOf, calledName, calleeOf, isVariable, keyOf, passedTo, type Term } from './terms';
import { shapesOf, type Slot } from './types';

const MOST_LOOKED_UP = 12;

/** The script that is being varied, and what is known about its calls. */
export class Specimen {
  readonly sites: Site[];
  /** The expression that is observed, if the last statement is one. */
  readonly observed?: Site;

  private constructor(
    readonly program: Program,
    readonly dialect: Dialect,
    readonly hints: readonly Hint[],
    readonly targets: readonly Target[],
    private readonly callables: ReadonlyMap<Term, Callable | undefined>,
  ) {
    this.sites = liveSites(program, dialect);
    const at = program.all.length - 1;
    const last = program.all[at] as Statement;
    const term = last.binds.size === 0 ? expressionOf(last) : undefined;
    this.observed = term && { at, term };
  }

  static async of(program: Program, dialect: Dialect, hints: readonly Hint[], library: Library): Promise<Specimen> {
    const isImported = ({ kind, text, parts: [first] }: Term): boolean =>
      kind === 'member' && first
        ? isImported(first)
        : program.all.some(({ isImport, binds }) => isImport && binds.has(text));
    const calls = liveSites(program, dialect).filter(({ term }) => term.kind === 'call');
    const callables = new Map<Term, Callable | undefined>();
    for (const { term } of calls.reverse().slice(0, MOST_LOOKED_UP)) {
      const callee = calleeOf(term);
      const isMember = callee?.kind === 'member';
      const isOnObject = isMember && !isImported(callee);
      const found = await library.find(calledName(term), isOnObject);
      callables.set(term, found ?? (isMember ? await library.find(calledName(term), !isOnObject) : undefined));
    }
    return new Specimen(program, dialect, hints, await library.targets(), callables);
  }

  ofKind(...kinds: Term['kind'][]): Site[] {
    return this.sites.filter(({ term }) => kinds.includes(term.kind));
  }

  hinted(kind: Hint['kind']): Hint[] {
    return this.hints.filter((hint) => hint.kind === kind);
  }

  /** How much the diffs speak of a name. 0 if they do not. */
  aimAt(name: string): number {
    return this.hints.find(({ kind, value }) => kind === 'name' && value === name)?.aim ?? 0;
  }

  binds(name: string): boolean {
    return this.program.all.some(({ binds }) => binds.has(name));
  }

  callableOf(call: Term): Callable | undefined {
    return this.callables.get(call);
  }

  isTarget(call: Term): boolean {
    return this.targets.some(({ name }) => name === calledName(call));
  }

  /** A variable's value, or the term itself. */
  resolved(term: Term): Term {
    return (isVariable(term) ? boundValue(this.program, term.text) : undefined) ?? term;
  }

  /** What is declared about the place where a value is used, also through a variable, a list or an object of options. */
  slotOf(term: Term): Slot | undefined {
    const { parent } = term;
    const call = passedTo(term);
    if (call) {
      const parameters = this.callableOf(call)?.parameters ?? [];
      if (parent?.kind === 'entry')
        return parameters.flatMap((one) => [one, ...(one.keys ?? [])]).find(({ name }) => name === keyOf(parent));
      const position = argumentsOf(call).indexOf(term);
      return parameters.find(({ rest, namedOnly }, index) =>
        rest === 'positional' ? index <= position : index === position && !rest && !namedOnly,
      );
    }
    if (parent?.kind === 'list') {
      const written = parent.parent?.type === 'composite_literal' ? parent.parent.parts[0]?.text : undefined;
      const outer = this.slotOf(parent);
      const type = shapesOf(written ?? outer?.type ?? '').find(({ item }) => item !== undefined)?.item;
      return type === undefined ? undefined : { name: outer?.name ?? '', type, choices: [] };
    }
    if (parent?.kind === 'entry' && parent.parent && parent.start !== term.start) {
      const options = this.slotOf(parent.parent);
      return options?.keys?.find(({ name }) => name === keyOf(parent));
    }
    const use =
      parent?.kind === 'binding' &&
      this.sites.findLast((site) => passedTo(site.term) && site.term !== term && this.resolved(site.term) === term);
    return use ? this.slotOf(use.term) : undefined;
  }
}

import { InputError } from '../../support/errors';
import type { Control } from '../../support/progress';
import { excerpt, plural } from '../../support/text';
import type { Probe } from '../distinction';
import { Comparer, VARIANT_MS, type Compared, type Trial } from './compare';
import type { Findings } from './findings';
import { codeOf, differsFromBase, easeOf, isExample, keyOf, splitOf, splits, type Input, type Origin } from './input';
import type { Scene, Seed } from './language';
import { Parents, type Parent } from './parents';
import { PROBE_LIMITS, sourceOf, textOf, type Script } from './script';
import { Varier } from './vary';

// The counts end a search before the clock does wherever code is quick, which is what makes it repeatable.
const MOST_ROUNDS = 14;
const BARREN_ROUNDS = { someAlike: 6, allApart: 2 };
const ROUND = { parents: 10, variants: 16, pool: 40 };
/** Real inputs tell more than made-up ones, so the rounds are this much smaller until those have all run. */
const WHILE_SEEDS_WAIT = 0.3;
const CONFIRMED_OF_A_SPLIT = 3;
/** Statements that all the candidates change alike. They can all be wrong together. */
const SHARED_OF_A_FILE = 3;
const SHRINKING = { rounds: 2, tries: 10, inputs: 8 };
const EASY = 0.45;
/** Of the time, what is left for confirming and shrinking what was found. */
const RESERVED = 0.15;

/** Looks for inputs of one language on which the candidates differ. */
export class Search {
  /** Statements that ran on every candidate, and those of them that reached changed code or that a patch affects. */
  tried = 0;
  relevant = 0;
  unstable = 0;
  /** Why scripts could not run, with how many each cause stopped. */
  readonly problems = new Map<string, number>();
  private readonly seen = new Set<string>();
  private readonly parents: Parents;

  private constructor(
    private readonly comparer: Comparer,
    private readonly scene: Scene,
    private readonly varier: Varier | undefined,
    private readonly findings: Findings,
    private readonly control: Control,
  ) {
    const symbols = scene.candidates.flatMap(({ impact }) => impact.map(({ symbol }) => symbol));
    const added = scene.candidates.flatMap(({ files }) => files.flatMap((file) => file.added.map(({ text }) => text)));
    this.parents = new Parents([...new Set(symbols.flatMap((symbol) => symbol.split('.')))], added.join('\n'));
  }

  static async create(comparer: Comparer, scene: Scene, findings: Findings, control: Control): Promise<Search> {
    const { name } = comparer.language;
    return new Search(
      comparer,
      scene,
      name === 'shell' ? undefined : await Varier.create(name, scene),
      findings,
      control,
    );
  }

  /** Runs inputs that were reported or answered before. They stay, whatever they show now. */
  async repeat(inputs: readonly Input[]): Promise<void> {
    for (const input of await this.comparer.confirm(inputs)) if (input) this.findings.add(input, true);
  }

  /** An answer still judges the others when a newcomer's outcome is unstable, so these are kept from a single run. */
  async insistOn(probes: readonly (Probe & Origin)[]): Promise<void> {
    const lost = probes.filter((one) => !this.findings.all.some((kept) => keyOf(kept) === keyOf(one)));
    const trials = lost.map((one) => ({ ...one, stated: undefined }));
    for (const { inputs } of await this.comparer.compare(trials, { statementMs: PROBE_LIMITS.statementMs }))
      for (const input of inputs) if (lost.some((one) => keyOf(one) === keyOf(input))) this.findings.add(input, true);
  }

  /** Runs a file of the user's to its end, and keeps every statement on which the candidates differ. */
  async runFile(statements: string[], extension: string): Promise<void> {
    const trial: Trial = { script: { setup: [], statements }, extension, source: 'file', distance: 0 };
    const compared = await this.comparer.compare([trial], { statementMs: PROBE_LIMITS.statementMs });
    const inputs = this.record(compared);
    const shared = inputs.filter((input) => !splits(input) && differsFromBase(input)).slice(0, SHARED_OF_A_FILE);
    for (const input of await this.confirmed([...inputs.filter(splits), ...shared])) this.keep(input, true);
  }

  /** Runs a script that a model wrote, with the imports that it left out, and keeps what tells the candidates apart. */
  async runProposed(statements: string[], extension: string): Promise<{ inputs: Input[]; problem?: string }> {
    const { comparer, scene } = this;
    scene.deadline = Infinity;
    const script = (await comparer.language.withImports?.(statements, scene)) ?? { setup: [], statements };
    const trial: Trial = { script, extension, source: 'model', distance: 0 };
    const compared = await comparer.compare([trial], { statementMs: PROBE_LIMITS.statementMs });
    const inputs = this.record(compared);
    for (const input of await this.confirmed(inputs.filter(splits))) this.keep(input);
    return { inputs, problem: compared[0]?.problem };
  }

  /** Inputs that reached the changed code, the most promising first. */
  get ran(): Input[] {
    return this.parents.best(ROUND.parents).map(({ input }) => input);
  }

  /** Runs what the user typed, and keeps the last statement that did something. */
  async runTyped(trial: Trial): Promise<Input> {
    const compared = await this.comparer.compare([trial], { statementMs: PROBE_LIMITS.statementMs });
    const [last, problem] = [this.record(compared).at(-1), compared[0]?.problem];
    if (!last) throw new InputError(problem ? `It could not run: ${problem}` : 'It has no value, and prints nothing.');
    const [input] = await this.comparer.confirm([last]);
    if (!input) throw new InputError('Its result changes from one run to the next, so it cannot be compared.');
    this.findings.add(input, true);
    return input;
  }

  /** The time starts once the first seeds have run, so that a slow import or a first build does not use it up. */
  async explore(ms: number): Promise<void> {
    const { scene } = this;
    const seeds = this.seeds();
    const nextSeeds = async (): Promise<Seed[] | undefined> => {
      for (let next = await seeds.next(); !next.done; next = await seeds.next())
        if (next.value.length > 0) return next.value;
      return undefined;
    };
    scene.deadline = Date.now() + ms;
    const first = (await nextSeeds()) ?? [];
    scene.deadline = Date.now() + PROBE_LIMITS.setupMs;
    await this.trySeeds(first, scene.deadline);
    scene.deadline = Date.now() + ms;
    const until = scene.deadline - RESERVED * ms;
    let [hasSeeds, barren] = [true, 0];
    for (let round = 0; round < MOST_ROUNDS && Date.now() < until;) {
      this.control.signal?.throwIfAborted();
      // A library's own tests can fill all the time, so they take turns with the variations.
      const isFruitful =
        (!hasSeeds || this.relevant > 0) && (await this.tryVariants(until, hasSeeds ? WHILE_SEEDS_WAIT : 1));
      // A lone candidate is settled by no one difference from the base.
      const isAllApart = scene.candidates.length > 1 && this.pairsAlike().length === 0;
      if (!hasSeeds) round++;
      if (!hasSeeds || isAllApart) barren = isFruitful ? 0 : barren + 1;
      if (barren >= (isAllApart ? BARREN_ROUNDS.allApart : BARREN_ROUNDS.someAlike)) break;
      const next: Seed[] | undefined = hasSeeds && Date.now() < until ? await nextSeeds() : undefined;
      if (next) await this.trySeeds(next, until);
      hasSeeds = next !== undefined;
    }
    await seeds.return();
    for (let round = 0; round < SHRINKING.rounds && Date.now() < this.scene.deadline; round++)
      if (!(await this.shrink())) break;
  }

  private async *seeds(): AsyncGenerator<Seed[], void> {
    yield* this.comparer.language.seeds?.(this.scene) ?? [];
    yield (await this.varier?.fromSignatures()) ?? [];
  }

  private async trySeeds(seeds: readonly Seed[], deadline: number): Promise<void> {
    const [extension = ''] = this.comparer.language.extensions;
    const trials = seeds.map((seed): Trial => ({ ...seed, extension, distance: Number(seed.source === 'signature') }));
    const statementMs = seeds.some(({ source }) => source === 'issue') ? PROBE_LIMITS.statementMs : VARIANT_MS;
    await this.digest(await this.comparer.compare(this.unseen(trials), { statementMs, deadline, isRough: true }));
  }

  private async tryVariants(deadline: number, share: number): Promise<boolean> {
    const { varier } = this;
    if (!varier) return false;
    const ids = this.scene.candidates.map(({ id }) => id);
    const apart = this.pairsAlike().map(([first, second]): [string, string] => [ids[first] ?? '', ids[second] ?? '']);
    const pool = await Promise.all(this.parents.best(ROUND.pool).map(({ input }) => this.sliced(input.script)));
    const parents = this.parents.best(Math.ceil(share * ROUND.parents));
    const count = Math.floor((share * ROUND.variants * ROUND.parents) / Math.max(3, parents.length));
    const trials: (Trial & { parent: Parent })[] = [];
    for (const [at, parent] of parents.entries()) {
      const { source, author, extension, distance: from } = parent.input;
      const variants = await varier.vary(pool[at] ?? parent.input.script, {
        count,
        round: parent.round++,
        apart,
        pool,
      });
      for (const { script, distance } of variants)
        trials.push({ script, extension, source, author, distance: from + distance, parent });
    }
    const compared = await this.comparer.compare(
      this.unseen(trials),
      { statementMs: VARIANT_MS, deadline, isRough: true },
      ({ parent }, onBase) => this.parents.isWorthRunning(parent, onBase),
    );
    return this.digest(compared);
  }

  /** Returns whether it brought anything new. */
  private async digest(compared: readonly Compared[]): Promise<boolean> {
    const { findings } = this;
    const reachesMore = compared.map((one) => this.parents.add(one)).includes(true);
    const inputs = this.record(compared).sort((a, b) => easeOf(b, false) - easeOf(a, false));
    const taken = new Map<string, number>();
    const promising = inputs.filter((input) => {
      if (isExample(input) && (differsFromBase(input) || input.stated !== undefined))
        return splits(input) || findings.wantsExample(input);
      if (!splits(input) || easeOf(input, false) <= findings.barFor(input)) return false;
      const split = findings.splitOf(input);
      return (taken.set(split, (taken.get(split) ?? 0) + 1).get(split) ?? 0) <= CONFIRMED_OF_A_SPLIT;
    });
    const alike = this.pairsAlike().length;
    const news = (await this.confirmed(promising, this.scene.deadline)).map((input) => this.keep(input));
    this.control.onProgress?.(
      `Tried ${plural(this.tried, 'input')}, and kept ${findings.all.filter(splits).length} that differ`,
    );
    return reachesMore || news.includes(true) || this.pairsAlike().length < alike;
  }

  private record(compared: readonly Compared[]): Input[] {
    for (const { inputs, reached, problem } of compared) {
      if (problem !== undefined) this.problems.set(problem, (this.problems.get(problem) ?? 0) + 1);
      for (const input of inputs) this.findings.tracks.add(input);
      this.tried += inputs.length;
      this.relevant += inputs.filter((input) => reached.length > 0 || differsFromBase(input)).length;
    }
    return compared.flatMap(({ inputs }) => inputs);
  }

  /** Each with only the statements that it needs, or with all that came before it where it needs those after all. */
  private async confirmed(inputs: readonly Input[], deadline?: number): Promise<Input[]> {
    if (inputs.length === 0) return [];
    const short = await Promise.all(
      inputs.map(async (one) => ({ ...one, script: await this.sliced(one.script, true) })),
    );
    const first = await this.comparer.confirm(short, deadline);
    const isSame = (input: Input, found: Input | undefined): boolean =>
      !!found &&
      [input.base, ...input.outcomes].map(textOf).join('\n') === [found.base, ...found.outcomes].map(textOf).join('\n');
    const again = inputs.filter(
      (one, at) => !isSame(one, first[at]) && sourceOf(one.script) !== sourceOf(short[at]?.script ?? one.script),
    );
    const second = await this.comparer.confirm(again, deadline);
    // A rough run may have been misled, and then the last word is that of the whole script by itself.
    const found = inputs.flatMap((one, at) => (again.includes(one) ? second[again.indexOf(one)] : first[at]) ?? []);
    if (Date.now() < (deadline ?? Infinity)) this.unstable += inputs.length - found.length;
    return found;
  }

  /** Tries simpler inputs in place of the easiest of each split. Returns whether any took its place. */
  private async shrink(): Promise<boolean> {
    const { varier, findings, comparer, scene } = this;
    const leaders = findings.replaceable.filter(
      (one) => one.language === comparer.language.name && findings.ofSplit(one)[0] === one,
    );
    const tries: { from: Input; trial: Trial }[] = [];
    for (const from of leaders.slice(0, SHRINKING.inputs)) {
      const { extension, source, author, distance } = from;
      for (const script of (await varier?.shrink(from.script, SHRINKING.tries)) ?? [])
        tries.push({ from, trial: { script, extension, source, author, distance } });
    }
    const compared = await comparer.compare(
      tries.map(({ trial }) => trial),
      { statementMs: VARIANT_MS, deadline: scene.deadline, isRough: true },
    );
    const simpler = new Map<Input, Input>();
    tries.forEach(({ from, trial }, at) => {
      const own = compared[at]?.inputs.find(
        ({ script }) => script.statements.length === trial.script.statements.length,
      );
      if (own && !simpler.has(from) && showsTheSame(own, from) && easeOf(own) >= easeOf(from)) simpler.set(from, own);
    });
    const confirmed = await comparer.confirm([...simpler.values()], scene.deadline);
    const replaced = [...simpler.keys()].filter((from, at) => {
      const own = confirmed[at];
      if (!own || !showsTheSame(own, from)) return false;
      findings.remove(from);
      findings.add(own);
      return true;
    });
    return replaced.length > 0;
  }

  private keep(input: Input, isPinned = false): boolean {
    const isNew = this.findings.add(input, isPinned);
    const outcomes = [...new Set(input.outcomes.map((outcome) => excerpt(textOf(outcome), 30)))].join(' or ');
    if (isNew) this.control.onProgress?.(`They differ on ${excerpt(codeOf(input).replace(/;$/, ''), 60)}: ${outcomes}`);
    return isNew;
  }

  private pairsAlike(): [number, number][] {
    return this.findings.pairsAlike(this.scene.candidates.length, EASY);
  }

  private async sliced(script: Script, isTight = false): Promise<Script> {
    // What a shell command needs cannot be read from it, so it is first tried alone.
    if (!this.varier) return { ...script, statements: script.statements.slice(-1) };
    return this.varier.slice(script, script.statements.length - 1, isTight);
  }

  private unseen<T extends Trial>(trials: readonly T[]): T[] {
    return trials.filter(({ script }) => this.seen.size < this.seen.add(sourceOf(script)).size);
  }
}

/** The same split, with the same candidates as before and the same ones failing. */
function showsTheSame(first: Input, second: Input): boolean {
  const shapeOf = ({ base, outcomes }: Input): string =>
    JSON.stringify([splitOf([...outcomes, base]), [...outcomes, base].map(({ raises, ends }) => raises?.type ?? ends)]);
  return shapeOf(first) === shapeOf(second);
}

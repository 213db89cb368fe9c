import type { Scene, Seed } from '../language';
import { sourceOf, type LanguageName, type Script } from '../script';
import { DIALECTS, type Dialect } from './dialects';
import { giftsOf } from './donors';
import { signatureScripts } from './from-signatures';
import { Hints } from './hints';
import { Library } from './library';
import { Naming } from './naming';
import { inOrder } from './order';
import { simplifications } from './shrink';
import { sliced } from './slice';
import { Specimen } from './specimen';
import { StatementReader, type Program } from './statements';
import { taken } from './steps';
import { borrowedSteps } from './vary-borrowed';
import { callSteps } from './vary-calls';
import { collectionSteps } from './vary-collections';
import { Formulas } from './vary-formulas';
import { sideSteps } from './vary-sides';
import { mayKeepState, stateSteps } from './vary-state';
import { valueSteps } from './vary-values';

export interface Variant {
  script: Script;
  /** 0 is the seed, and each natural step away adds about 1. From 3 on it may be nonsense. */
  distance: number;
}

export interface VaryOptions {
  count: number;
  /** A higher one leaves out what the lower ones gave for the same script. */
  round: number;
  /** Pairs of candidates that nothing has told apart yet. */
  apart: readonly [string, string][];
  /** Other inputs that reached changed lines, to borrow from. */
  pool: readonly Script[];
}

interface Tools {
  dialect: Dialect;
  reader: StatementReader;
  hints: Hints;
  library: Library;
  naming: Naming;
  issue: string;
  keepsState: boolean;
}

/** Makes inputs from inputs. It runs nothing, and the same calls give the same scripts. */
export class Varier {
  /** By script: its variants so far, and the round of each. */
  private readonly given = new Map<string, Map<string, number>>();

  /** Without tools, as for a shell, scripts stay as they are. */
  private constructor(private readonly tools?: Tools) {}

  static async create(language: LanguageName, scene: Scene): Promise<Varier> {
    const dialect = DIALECTS[language];
    if (!dialect) return new Varier();
    const library = new Library(scene, dialect);
    const naming = await Naming.create(scene, dialect, await library.targets());
    const [reader, hints] = [new StatementReader(dialect, scene.syntax), new Hints(scene.candidates, dialect)];
    return new Varier({ dialect, reader, hints, library, naming, issue: scene.issue, keepsState: mayKeepState(scene) });
  }

  /** The script with only what statement `index` needs, and that one last. With `tight`, the set-up is cut too. */
  async slice(script: Script, index: number, tight = false): Promise<Script> {
    if (!this.tools) return { setup: script.setup, statements: script.statements.slice(0, index + 1) };
    const [program] = (await this.tools.reader.read([script])) as [Program];
    return sliced(program, script.setup.length + index, tight, this.tools.dialect);
  }

  /** Variants of a script whose last statement is observed, the most promising first. */
  async vary(script: Script, { count, round, apart, pool }: VaryOptions): Promise<Variant[]> {
    if (!this.tools || script.statements.length === 0) return [];
    const { reader, dialect, hints, library, naming, keepsState } = this.tools;
    const [program, ...donors] = (await reader.read([script, ...pool])) as [Program, ...Program[]];
    const specimen = await Specimen.of(program, dialect, hints.aimedAt(apart), library);
    const source = sourceOf(script);
    const seed = `${round} ${source}`;
    const gifts = [...donors, program].flatMap((donor) => giftsOf(donor, dialect));
    const steps = [
      ...valueSteps(specimen),
      ...collectionSteps(specimen),
      ...callSteps(specimen, naming),
      ...sideSteps(specimen),
      ...(keepsState ? stateSteps(specimen) : []),
      ...borrowedSteps(specimen, gifts, seed),
      ...new Formulas(specimen, gifts, naming, seed).steps(),
    ];

    const given = this.given.get(source) ?? new Map<string, number>();
    this.given.set(source, given);
    const variants = new Map<string, Variant>();
    for (const step of inOrder(steps, 3 * count, seed)) {
      if (variants.size >= count) break;
      const variant = taken(program, step);
      const key = sourceOf(variant);
      if (key === source || variants.has(key) || (given.get(key) ?? round) < round) continue;
      given.set(key, round);
      variants.set(key, { script: variant, distance: Math.round(step.distance * 10) / 10 });
    }
    return [...variants.values()];
  }

  /** Simpler scripts to try in place of one, the simplest first. */
  async shrink(script: Script, count: number): Promise<Script[]> {
    if (!this.tools || script.statements.length === 0) return [];
    const { reader, dialect } = this.tools;
    const [program] = (await reader.read([script])) as [Program];
    const size = (one: Script): number => sourceOf(one).length;
    const bySize = (a: Script, b: Script): number => size(a) - size(b);
    const edited = simplifications(program, dialect).map((edits) => taken(program, { edits }));
    const programs = await reader.read(edited.sort(bySize).slice(0, 4 * count));
    const tight = programs.map((one) => sliced(one, one.all.length - 1, true, dialect));
    const distinct = new Map(tight.filter((one) => size(one) < size(script)).map((one) => [sourceOf(one), one]));
    return [...distinct.values()].sort(bySize).slice(0, count);
  }

  /** Calls built from the signatures of the changed functions and their public callers. */
  async fromSignatures(): Promise<Seed[]> {
    if (!this.tools) return [];
    const { issue, library, naming, dialect } = this.tools;
    return (await signatureScripts(issue, library, naming, dialect)).map((script) => ({ script, source: 'signature' }));
  }
}

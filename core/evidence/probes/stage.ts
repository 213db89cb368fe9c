import { availableParallelism } from 'node:os';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Checkout } from '../../checkout/checkout';
import { withCheckouts, type Checkouts } from '../../checkout/checkouts';
import type { TrialBase, TrialOptions } from '../../checkout/options';
import { confinementOf } from '../../checkout/sandbox/confinement';
import { roleOf } from '../../patch/file-roles';
import type { FileChange } from '../../patch/tree';
import { inParallel } from '../../support/parallel';
import type { Control } from '../../support/progress';
import { redact } from '../../support/redact';
import { excerpt, readable } from '../../support/text';
import type { ReviewedFile } from '../review/reviewed-file';
import type { Language, Session, Subject } from './language';
import type { Outcome, Run, RunLimits, Script } from './script';

export interface Player {
  id: string;
  base: TrialBase;
  changes: readonly FileChange[];
  files: readonly ReviewedFile[];
}

/** The base, or a candidate. */
export class Actor implements Subject {
  private readonly sessions = new Map<Language, Session>();
  private readonly queue = pLimit(1);
  private second?: Actor;

  constructor(
    readonly checkout: Checkout,
    readonly watched: ReadonlyMap<string, readonly number[]>,
    /** Why nothing can run here. */
    readonly problem?: string,
    /** Shared by those that may not run at the same time. */
    private readonly turn: LimitFunction = pLimit(Infinity),
    readonly commons?: Subject['commons'],
    readonly followsCalls = false,
  ) {}

  async run(language: Language, scripts: readonly Script[], limits: RunLimits): Promise<Run[]> {
    const { problem: notRun } = this;
    if (notRun !== undefined)
      return scripts.map(({ statements }) => ({ outcomes: statements.map(() => ({ notRun })) }));
    if (scripts.length === 0) return [];
    const session = this.sessions.get(language) ?? language.open(this);
    this.sessions.set(language, session);
    const runs = await this.queue(() => this.turn(() => session.run(scripts, limits)));
    return runs.map((run) => ({ ...run, outcomes: run.outcomes.map((outcome) => this.presentable(outcome)) }));
  }

  /** The same checkout in processes of its own. */
  understudy(): Actor {
    return (this.second ??= new Actor(this.checkout, new Map(), this.problem, this.turn, this.commons));
  }

  /** An understudy that tells which code runs. */
  witness(watched: Subject['watched']): Actor {
    return (this.second = new Actor(this.checkout, watched, this.problem, this.turn, this.commons, true));
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.sessions.values(), this.second].map(async (one) => one?.close()));
  }

  private presentable({ raises, ...texts }: Outcome): Outcome {
    const clean = (text: string): string => redact(readable(this.checkout.withRelativePaths(text)));
    const entries = Object.entries<string | undefined>(texts).flatMap(([key, text]) =>
      text === undefined ? [] : [[key, clean(text)]],
    );
    const error = raises && { raises: { type: clean(raises.type), message: clean(raises.message) } };
    return { ...(Object.fromEntries(entries) as Outcome), ...error };
  }
}

/** The base and the candidates, each in a sandboxed checkout of its own. */
export interface Stage {
  base: Actor;
  /** In the order given. */
  candidates: Actor[];
}

/** As many at a time as there are cores, so that a time limit means the same for all. */
export function onEach<T>(actors: readonly Actor[], work: (actor: Actor) => Promise<T>): Promise<T[]> {
  return inParallel(actors, availableParallelism(), work);
}

/** Nothing that was started is left when `work` ends. */
export function withStage<T>(
  base: TrialBase,
  players: readonly Player[],
  options: TrialOptions,
  control: Control,
  work: (stage: Stage) => Promise<T>,
): Promise<T> {
  const keyOf = ({ root, commit }: TrialBase): string => `${root} ${commit ?? ''}`;
  const starts = [...new Map([base, ...players.map((one) => one.base)].map((one) => [keyOf(one), one])).values()];
  const opened = new Map<string, Checkouts>();
  const actors: Actor[] = [];
  const turn = pLimit(options.serial ? 1 : Infinity);
  const checkoutsOf = (start: TrialBase): Checkouts => opened.get(keyOf(start)) as Checkouts;

  const cast = async (
    { base: start, changes }: Pick<Player, 'base' | 'changes'>,
    watched: Subject['watched'],
    ofBase: Checkout,
    isBase = false,
  ): Promise<Actor> => {
    const { onDisk, seen } = ofBase.ownFolder;
    const checkout = isBase ? ofBase : await checkoutsOf(start).open(options, undefined, [onDisk]);
    const code = changes.filter(({ path }) => roleOf({ path, kind: 'modify' }) !== 'test');
    const unwritten = await checkout.tryWrite(new Map(code.map(({ path, after }) => [path, after])));
    const failure = unwritten ?? (await checkout.setUp());
    const cause = failure && excerpt(redact(failure.output.trim().split('\n').at(-1) ?? ''), 200);
    const actor = new Actor(
      checkout,
      watched,
      failure && `${unwritten ? 'writing it' : 'the setup command'} failed: ${cause ?? ''}`,
      turn,
      { folder: isBase ? seen : onDisk, isOurs: isBase },
    );
    actors.push(actor);
    return actor;
  };
  const play = async (): Promise<T> => {
    control.onProgress?.('Copying the project');
    try {
      const ofBase = await checkoutsOf(base).open(options);
      const files = players.flatMap((player) => player.files);
      const parts = [
        () => cast({ base, changes: [] }, linesOf(files, 'old'), ofBase, true),
        ...players.map((player) => () => cast(player, linesOf(player.files, 'new'), ofBase)),
      ];
      const [first, ...candidates] = await inParallel(parts, options.serial ? 1 : availableParallelism(), (part) =>
        part(),
      );
      return await work({ base: first as Actor, candidates });
    } finally {
      await Promise.all(actors.map((actor) => actor.close()));
    }
  };
  const within = ([start, ...rest]: readonly TrialBase[]): Promise<T> =>
    start
      ? withCheckouts(start, confinementOf(options), control.signal, (checkouts) => {
          opened.set(keyOf(start), checkouts);
          return within(rest);
        })
      : play();
  return within(starts);
}

/** Where an edit has no lines on a side, those around it stand for it. */
function linesOf(files: readonly ReviewedFile[], side: 'old' | 'new'): Map<string, number[]> {
  const lines = new Map<string, number[]>();
  for (const { path, oldPath, runs } of files.filter(({ role }) => role === 'source')) {
    const name = side === 'old' ? oldPath : path;
    const own = runs.flatMap(({ line, oldLine, added, removed }) => {
      const [first, { length }] = side === 'old' ? [oldLine, removed] : [line, added];
      return length > 0 ? Array.from({ length }, (_, offset) => first + offset) : [first - 1, first];
    });
    lines.set(name, [...new Set([...(lines.get(name) ?? []), ...own])]);
  }
  return lines;
}

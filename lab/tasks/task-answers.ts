import { availableParallelism } from 'node:os';
import pLimit, { type LimitFunction } from 'p-limit';
import { LANGUAGES } from '../../core/evidence/probes/languages';
import { PROBE_LIMITS, type Outcome } from '../../core/evidence/probes/script';
import { withStage, type Actor } from '../../core/evidence/probes/stage';
import type { AnsweredProbe } from '../../core/feedback/answered';
import { InputError } from '../../core/support/errors';
import { inParallel, inTurn } from '../../core/support/parallel';
import type { Control } from '../../core/support/progress';
import { answersOutcome, type AnswersOutcome } from '../rewards/answers';
import { runningFor, type TaskCommands } from './commands';
import type { Task, TaskPlace } from './task';
import { fitted } from './task-tests';

/** Each patch on a stage holds a checkout until the stage ends. */
const PATCHES_A_STAGE = 16;

/** Scores patches by what they do on probes that a user has answered for. */
export class TaskAnswers {
  private readonly requests: LimitFunction;
  private readonly runs: LimitFunction;

  constructor(
    private readonly commands: TaskCommands | undefined,
    private readonly jobs = availableParallelism(),
  ) {
    [this.requests, this.runs] = [pLimit(jobs), pLimit(jobs)];
  }

  /** Null is a rollout that wrote no patch. A fault of the task is thrown, and one of a patch scores 0. */
  async score(
    { task, answers, patches }: { task: Task; answers: readonly AnsweredProbe[]; patches: readonly (string | null)[] },
    place: TaskPlace,
    control: Control,
  ): Promise<AnswersOutcome[]> {
    if (!this.commands) throw new InputError('"answers" runs the code of the patches, which needs --commands.');
    const unknown = answers.find(({ language }) => !LANGUAGES.some(({ name }) => name === language));
    if (unknown) throw new InputError(`Probes in ${unknown.language} cannot be run.`);
    const { dependencies, ...options } = runningFor(this.commands, task);
    const base = { ...place.base.origin, dependencies };
    const notRun = (why: string): Outcome[] => answers.map(() => ({ notRun: why }));

    const results = new Map<string | null, Outcome[]>();
    const players = [];
    for (const patch of new Set(patches)) {
      const changes = patch === null ? 'there is no patch' : await fitted(patch, place.base.tree);
      if (typeof changes === 'string') results.set(patch, notRun(changes));
      else players.push({ id: String(players.length), base, changes, files: [], patch });
    }
    for (let first = 0; first < players.length; first += PATCHES_A_STAGE) {
      const cast = players.slice(first, first + PATCHES_A_STAGE);
      const play = (): Promise<Outcome[][]> =>
        withStage(base, cast, options, control, (stage) => {
          if (stage.base.problem !== undefined)
            throw new InputError(`The task ${task.id} cannot be run: ${stage.base.problem}`);
          return inParallel(stage.candidates, this.jobs, (actor) =>
            inTurn(this.runs, () => outcomesOn(actor, answers), control.signal),
          );
        });
      const outcomes = await inTurn(this.requests, play, control.signal);
      cast.forEach(({ patch }, at) => results.set(patch, outcomes[at] ?? []));
    }
    return patches.map((patch) => answersOutcome(answers, results.get(patch) ?? []));
  }
}

async function outcomesOn(actor: Actor, answers: readonly AnsweredProbe[]): Promise<Outcome[]> {
  const outcomes = new Map<AnsweredProbe, Outcome | undefined>();
  for (const language of LANGUAGES) {
    const own = answers.filter((one) => one.language === language.name);
    const scripts = own.map(({ setup, statements }) => ({ setup, statements }));
    const runs = await actor.run(language, scripts, { statementMs: PROBE_LIMITS.statementMs });
    own.forEach((answer, at) => outcomes.set(answer, runs[at]?.outcomes.at(-1)));
  }
  await actor.close();
  return answers.map((answer) => outcomes.get(answer) ?? { notRun: 'it gave no outcome' });
}

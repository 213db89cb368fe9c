import { FINISH, locatorEpisode } from '../../core/locate/agent/episode';
import { LOCATOR_LIMITS, roomForOutput } from '../../core/locate/agent/locate-with-agent';
import { goldLocations } from '../../core/locate/gold';
import type { Location } from '../../core/locate/localization';
import { Terminal } from '../../core/terminal/terminal';
import { PatchError } from '../../core/patch/model';
import type { SyntaxReader } from '../../core/repo/syntax';
import { InputError } from '../../core/support/errors';
import { codescoutReward, isPerfect } from '../rewards/codescout';
import type { Task, TaskPlace } from '../tasks/task';
import { turnsOf, type EpisodeRequest, type OpenEpisode } from './environment';
import { Rollout } from './rollout';
import { Shared } from './shared';

interface LocatorOutcome {
  masked: boolean;
  reward: number;
  perfect: boolean;
  predicted: Location[] | null;
  gold: Location[];
}

export async function goldOf(task: Task, { base }: TaskPlace, syntax: SyntaxReader): Promise<Location[]> {
  if (!task.gold_patch) throw new InputError(`The task ${task.id} has no gold_patch to take its locations from.`);
  return goldLocations(task.gold_patch, base.tree, syntax).catch((error: unknown) => {
    throw error instanceof PatchError
      ? new InputError(`The gold_patch of ${task.id} cannot be used: ${error.message}`)
      : error;
  });
}

/** CodeScout's environment. Episodes on one commit share one copy of its files. */
export class Locating {
  private readonly terminals = new Shared<Terminal>((terminal) => terminal.close());

  constructor(private readonly syntax: SyntaxReader) {}

  async open({
    task,
    place,
    turns = LOCATOR_LIMITS.turns,
    contextTokens,
    bonusTurns,
  }: EpisodeRequest): Promise<OpenEpisode> {
    const { repository, commit } = place;
    const gold = await goldOf(task, place, this.syntax);
    const loan = await this.terminals.borrow(commit, () => Terminal.open(repository.root, { base: commit }));
    const terminal = loan.value.beside({ mostCharacters: roomForOutput(contextTokens) });
    const limits = { ...LOCATOR_LIMITS, turns };
    const episode = locatorEpisode({ issue: task.issue, ...limits, contextTokens }, terminal, this.syntax);
    const rollout = new Rollout(episode, limits);
    const outcome = async (): Promise<LocatorOutcome> => {
      const run = await rollout.finish();
      // An answer that was refused is a wrong one. Masked, it would cost less than a near miss.
      const hasAnswered = run.trace.messages.some((message) => message.role === 'tool' && message.name === FINISH);
      const predicted = run.result?.submitted ?? (hasAnswered ? [] : null);
      const taken = run.result && turnsOf(run);
      const reward = codescoutReward(predicted ?? [], gold, { taken, rewarded: bonusTurns });
      return { masked: !predicted, reward, perfect: isPerfect(predicted ?? [], gold), predicted, gold };
    };
    return { rollout, outcome, release: () => loan.release() };
  }
}

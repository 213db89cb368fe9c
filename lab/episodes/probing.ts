import type { RankTools } from '../../core/evidence/kind';
import type { Prober } from '../../core/evidence/probes/prober-role';
import { PROBER_TURNS } from '../../core/evidence/probes/prober';
import { InputError } from '../../core/support/errors';
import { distinctionsIn } from '../../core/verdict/decide';
import { gatherEvidence } from '../../core/verdict/gather';
import { proberReward } from '../rewards/prober';
import { runningFor, type TaskCommands } from '../tasks/commands';
import type { EpisodeRequest, OpenEpisode } from './environment';
import { Rollout } from './rollout';

/** The prober's environment: a ranking with probes, held open at the point where it would ask a model. */
export async function openProbing(
  { task, place, candidates = [], turns = PROBER_TURNS, contextTokens }: EpisodeRequest,
  tools: RankTools,
  commands: TaskCommands | undefined,
): Promise<OpenEpisode> {
  if (!commands) throw new InputError('The prober runs the code of the patches, which needs --commands.');
  if (new Set(candidates.map(({ resolved }) => resolved)).size < 2)
    throw new InputError(`The task ${task.id} needs "candidates", with a right one and a wrong one among them.`);
  const { dependencies, ...probe } = runningFor(commands, task);
  const base = { ...place.base, origin: { ...place.base.origin, dependencies } };
  const given = candidates.map(({ patch }, at) => ({ id: String(at), patch, bases: [base] }));
  const labels = new Map(candidates.map(({ resolved }, at) => [String(at), resolved]));

  let onOpen: (rollout: Rollout<unknown>) => void;
  const opened = new Promise<Rollout<unknown>>((resolve) => (onOpen = resolve));
  const prober: Prober = {
    contextTokens,
    play(episode) {
      const rollout = new Rollout(episode, { turns });
      onOpen(rollout);
      return rollout.ended.then(() => undefined);
    },
  };
  const gathering = gatherEvidence(task.issue, given, tools, { probe, prober, scoresOnly: true });
  const rollout = await Promise.race([opened, gathering.then(() => undefined)]);
  if (!rollout) throw new InputError(`Fewer than two candidates of the task ${task.id} can be run.`);
  return {
    rollout,
    async outcome() {
      await rollout.finish();
      return { masked: false, reward: proberReward(distinctionsIn(await gathering), labels) };
    },
    release: () => rollout.finish().then(() => gathering.then(() => undefined)),
  };
}

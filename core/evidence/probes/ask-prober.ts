import { announceRuns, MOST_AGENT_RUNS, runAgent } from '../../llm/agent';
import type { ChatModel } from '../../llm/chat';
import { tracesIn } from '../../llm/trace';
import { patchFromChanges } from '../../patch/from-changes';
import { plural } from '../../support/text';
import { CodeReader } from '../judges/code-reader';
import { sourceEditText } from '../judges/patch-text';
import type { EvidenceRequest } from '../kind';
import type { Findings } from './findings';
import { easeOf, splits } from './input';
import type { Language, Scene } from './language';
import { proberEpisode, PROBER_TURNS } from './prober';
import type { Prober, ProberRun } from './prober-role';
import { splitProbe, type ProberChoice } from './request';
import { isFailure, textOf } from './script';
import type { Search } from './search';
import type { Player } from './stage';

interface Setting {
  language: Language;
  search: Search;
  findings: Findings;
  scene: Scene;
  players: readonly Player[];
}

const TEMPERATURE = 0.4;

export function proberOf(model: ChatModel, { limits, maxTokens }: ProberChoice, request: EvidenceRequest): Prober {
  const { signal, onProgress, store } = request;
  const turns = limits?.turns ?? (model.isAgent ? MOST_AGENT_RUNS : PROBER_TURNS);
  return {
    contextTokens: model.contextTokens,
    async play(episode) {
      announceRuns(model, 'prober', [1, turns], request);
      onProgress?.(`${model.id} is writing probes`);
      const settings = { signal, onProgress, maxTokens, temperature: TEMPERATURE, seed: 0, keepTrace: tracesIn(store) };
      const { trace } = await runAgent(model, episode, { ...settings, limits: { ...limits, turns } });
      signal?.throwIfAborted();
      // To run out of turns is its usual end, where the candidates really are alike.
      const problem = trace.ending === 'turn-limit' ? undefined : trace.problem;
      return { model: model.id, usage: trace.usage, trace: store && trace.id, problem };
    },
  };
}

/** Has the prober aim at the candidates that still behave alike, if there are any. */
export async function askProber(
  prober: Prober,
  { language, search, findings, scene, players }: Setting,
): Promise<{ run?: ProberRun; notes: string[] }> {
  const alike = (): number[][] => {
    const groups = new Map<string, number[]>();
    for (const at of players.keys()) {
      const key = JSON.stringify(findings.all.map(({ outcomes }) => textOf(outcomes[at] ?? {})));
      groups.set(key, [...(groups.get(key) ?? []), at]);
    }
    return [...groups.values()].filter(({ length }) => length > 1);
  };
  if (alike().length === 0) return { notes: [] };
  const reader = new CodeReader();
  const patches = await Promise.all(
    players.map(async ({ base: origin, changes }) =>
      (await reader.privateFileIn({ base: { tree: scene.tree, origin }, changes: [...changes] }))
        ? 'It changes a private file, so it is not shown.'
        : sourceEditText(patchFromChanges(changes)),
    ),
  );
  const working = search.ran.filter(({ base }) => !isFailure(base) && base.notRun === undefined);
  const episode = proberEpisode(
    {
      ...{ issue: scene.issue, language: language.name, patches, alike, ground: players[0]?.base },
      example: [...findings.all, ...working]
        .filter((one) => one.language === language.name)
        .sort((a, b) => easeOf(b) - easeOf(a))[0],
      split: async (text) =>
        (await splitProbe({ name: `probe.${extensionFor(language)}`, text }, scene.syntax)).statements,
      run: (statements) => search.runProposed(statements, extensionFor(language)),
    },
    prober.contextTokens,
  );
  const run = await prober.play(episode);
  if (!run) return { notes: [] };
  const found = findings.all.filter((one) => one.source === 'model' && splits(one)).length;
  const outcome = `${run.model} found ${found === 0 ? 'no further input' : plural(found, 'input')} on which they differ.`;
  return { run, notes: [[outcome, run.problem].filter(Boolean).join(' ')] };
}

function extensionFor({ extensions: [first = ''] }: Language): string {
  return first;
}

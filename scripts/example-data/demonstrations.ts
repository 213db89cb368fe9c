import { Draft } from '../../core/authors/built-in/draft';
import { agentEpisode, oneShotEpisode } from '../../core/authors/built-in/episodes';
import { codeOf } from '../../core/authors/built-in/places';
import type { Project } from '../../core/authors/built-in/project';
import { CodeReader } from '../../core/evidence/judges/code-reader';
import { gradeEpisode } from '../../core/evidence/judges/grade-episode';
import type { Entrant } from '../../core/evidence/judges/judgement';
import { sourceEditText } from '../../core/evidence/judges/patch-text';
import { GROUP_SIZE } from '../../core/evidence/judges/reason';
import { reasonEpisode } from '../../core/evidence/judges/reason-episode';
import { proberEpisode, type ProberBench } from '../../core/evidence/probes/prober';
import { shuffled } from '../../core/support/shuffle';
import { runAgent } from '../../core/llm/agent';
import { totalUsage, type ChatModel } from '../../core/llm/chat';
import type { Episode } from '../../core/llm/episode';
import type { Trace } from '../../core/llm/trace';
import { locatorEpisode } from '../../core/locate/agent/episode';
import { LOCATOR_LIMITS } from '../../core/locate/agent/locate-with-agent';
import { Terminal } from '../../core/terminal/terminal';
import { patchFromChanges } from '../../core/patch/from-changes';
import { diagnosisOf, issueOf, type Bug } from './bugs';
import { editOf, goldOf, untidyOf, type Attempt } from './candidates';

/** A text, or the call of a tool. */
type Reply = string | [tool: string, input: object];

/** A trace of each agent that gives the known answer, with the id `TASK--AGENT`. */
export async function demonstrate(bug: Bug, attempts: readonly Attempt[], project: Project): Promise<Trace[]> {
  const traces = [
    await locate(bug, project),
    ...(await generate(bug, project)),
    await reason(bug, attempts.slice(0, GROUP_SIZE)),
    await grade(bug, project),
    await probe(bug, attempts.slice(0, GROUP_SIZE)),
  ];
  return traces.map((trace) => ({
    ...trace,
    id: `${bug.id}--${trace.agent}`,
    started: '2000-01-01T00:00:00.000Z',
    milliseconds: 0,
  }));
}

/** The episode is the product's, so its prompts and the outputs of its tools are too. */
async function play<Result>(episode: Episode<Result>, replies: readonly Reply[]): Promise<Trace> {
  let turn = 0;
  const model: ChatModel = {
    id: 'synthetic:known-answer',
    complete() {
      const reply = replies[turn++] ?? '';
      const said =
        typeof reply === 'string'
          ? { text: reply, calls: [] }
          : { text: '', calls: [{ id: `call_${turn}`, name: reply[0], input: reply[1] }] };
      return Promise.resolve({ ...said, isCut: false, usage: totalUsage([]) });
    },
  };
  const { trace } = await runAgent(model, episode);
  if (trace.ending !== 'finished' || turn !== replies.length)
    throw new Error(`The ${episode.agent} did not take the known answer: ${JSON.stringify(trace.messages.slice(2))}`);
  return trace;
}

async function locate(bug: Bug, { repository, commit, syntax }: Project): Promise<Trace> {
  const terminal = await Terminal.open(repository.root, { base: commit });
  try {
    return await play(locatorEpisode({ issue: issueOf(bug), ...LOCATOR_LIMITS }, terminal, syntax), [
      ['terminal', { command: `rg 'def ${bug.name}'` }],
      ['localization_finish', { locations: [{ file: bug.file, function_name: bug.name }] }],
    ]);
  } finally {
    await terminal.close();
  }
}

async function generate(bug: Bug, project: Project): Promise<Trace[]> {
  const { file, name, broken, fixes } = bug;
  const draft = (): Draft => new Draft(project, { pinned: [], excluded: [] });
  const briefing = { issue: issueOf(bug), code: await codeOf(draft(), [{ file, function_name: name }], 2000) };
  const block = `<<<<<<< SEARCH\n    return ${broken}\n=======\n    return ${fixes[0]}\n>>>>>>> REPLACE`;
  return [
    await play(agentEpisode(draft(), briefing), [
      ['edit', { path: file, old_str: broken, new_str: fixes[0] }],
      ['submit', { diagnosis: diagnosisOf(bug) }],
    ]),
    await play(oneShotEpisode(draft(), briefing), [`${diagnosisOf(bug)}\n\n${file}\n${block}`]),
  ];
}

function reason(bug: Bug, group: readonly Attempt[]): Promise<Trace> {
  const edits = group.map((attempt) => sourceEditText(patchFromChanges([editOf(bug, attempt)])));
  const right = group.flatMap(({ resolved }, index) => (resolved ? index + 1 : []));
  return play(reasonEpisode(issueOf(bug), edits), [`It must return ${bug.fixes[0]}. \\boxed{${right.join()}}`]);
}

/** The script is not run, so that the data can be made where there is no sandbox. */
function probe(bug: Bug, group: readonly Attempt[]): Promise<Trace> {
  let hasRun = false;
  const [, [a, b]] = bug.inputs;
  const bench: ProberBench = {
    ...{ issue: issueOf(bug), language: 'python' },
    patches: group.map((attempt) => sourceEditText(patchFromChanges([editOf(bug, attempt)]))),
    alike: () => (hasRun ? [] : [[...group.keys()]]),
    split: (text) => Promise.resolve(text.split('\n')),
    run() {
      hasRun = true;
      return Promise.resolve({ inputs: [] });
    },
  };
  return play(proberEpisode(bench), [['run_probe', { code: `from ${bug.module} import *\n${bug.name}(${a}, ${b})` }]]);
}

function grade(bug: Bug, { repository, commit, tree }: Project): Promise<Trace> {
  const rivals = shuffled([goldOf(bug), untidyOf(bug)], ({ style }) => style, bug.id);
  const base = { tree, origin: { root: repository.root, commit } };
  const entrants = rivals.map((attempt): Entrant => {
    const [changes, { style }] = [[editOf(bug, attempt)], attempt];
    return { ids: [style], hash: style, patch: patchFromChanges(changes), fitted: { changes, base }, findings: [] };
  });
  const clean = { approach: 5, precision: 5, minimality: 5, side_effects: 5, consistency: 5 };
  const untidy = { findings: [{ file: bug.file, line: 2, message: 'Debug output.' }], ...clean, minimality: 3 };
  const grades = rivals.map(({ style }, index) => ({ patch: index + 1, ...(style === 'fix' ? clean : untidy) }));
  const workspace = { issue: issueOf(bug), entrants, traces: new Map<Entrant, Trace>(), reader: new CodeReader() };
  return play(gradeEpisode(workspace), [
    ['view', { patch: rivals.findIndex(({ style }) => style !== 'fix') + 1, path: bug.file }],
    ['submit_grades', { grades }],
  ]);
}

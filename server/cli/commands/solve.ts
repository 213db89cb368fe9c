import { Command } from 'commander';
import { InputError, type Generation, type Ranking, type SolveQuestion } from '../../../core';
import {
  addGenerateOptions,
  solveWith,
  requireCandidates,
  requiredIssue,
  type GenerateFlags,
} from '../options/generate-options';
import { diagnosisOf, factsText, generationText, usageNotes } from '../render/generate-text';
import { addJudgeOptions, judgeOf, type JudgeFlags } from '../options/judge-options';
import { agentOf, type AgentFlags } from '../options/locate-agent';
import { addModelOptions } from '../options/model-options';
import { ask, canAsk } from '../ask';
import { addProbeOptions, addProberOption, probingOf, type ProbeFlags } from '../options/probe-options';
import { questionsText } from '../render/questions-text';
import { nextStepText, rankingText } from '../render/ranking-text';
import { issueOf, printReport, reportFormat, type ReportOptions } from '../report';
import { options, print, toSource, warnOfFallback, type SharedFlags } from '../shared';
import { printJson, printLines, type Line } from '../terminal';
import { addTrialOptions, trialOptionsOf, type TrialFlags } from '../options/trial-options';

interface SolveOptions extends GenerateFlags, ReportOptions, ProbeFlags, JudgeFlags, AgentFlags {}
type GenerateOptions = GenerateFlags & SharedFlags;

export function generateCommand(): Command {
  const command = new Command('generate').description(
    'have your coding agent or a language model write candidate patches for an issue',
  );
  addGenerateOptions(command, 4).addOption(options.format());
  return addModelOptions(command, ['generator']).action(async (flags: GenerateOptions) => {
    if (flags.out === undefined) throw new InputError('Name a folder for the patches with --out DIR.');
    await report(flags, { issue: await requiredIssue(flags) });
  });
}

export function refineCommand(): Command {
  const command = new Command('refine')
    .description('have a language model improve a candidate, from its findings, failing tests and your answers')
    .argument('<candidate>', 'as for rank')
    .option('--instruction <text>', 'what you want changed');
  addTrialOptions(addGenerateOptions(command, 1)).addOption(options.format());
  return addModelOptions(command, ['generator']).action(
    async (candidate: string, flags: GenerateOptions & TrialFlags & { instruction?: string }) =>
      report(flags, {
        issue: await issueOf(flags.issue, [candidate]),
        refine: { candidate: await toSource(candidate), instruction: flags.instruction },
        trial: trialOptionsOf(flags),
      }),
  );
}

async function report(flags: GenerateOptions, request: Partial<SolveQuestion>): Promise<void> {
  const { generation } = await solveWith(flags, request);
  await print(flags, generation, generationText);
  requireCandidates(generation);
}

export function solveCommand(): Command {
  const command = new Command('solve').description('locate an issue, generate candidates, and rank and review them');
  addProberOption(addProbeOptions(addTrialOptions(addGenerateOptions(command, 4))))
    .addOption(reportFormat())
    .addOption(options.verifier());
  command.option('--agent', 'first let a language model search the repository in a read-only terminal');
  return addModelOptions(addJudgeOptions(command), ['locator', 'generator', 'judge', 'prober']).action(solve);
}

async function solve(flags: SolveOptions): Promise<void> {
  if (flags.locatorModel && !flags.agent) throw new InputError('--locator-model has no effect without --agent.');
  const request: Partial<SolveQuestion> = {
    into: 'last-ranking',
    trial: trialOptionsOf(flags),
    probe: await probingOf(flags),
    issue: await requiredIssue(flags),
    judge: await judgeOf(flags, true),
    agent: flags.agent ? await agentOf(flags) : undefined,
  };
  const solution = await solveWith(flags, request, async ({ generation, ranking }, jury) => {
    if (ranking) {
      warnOfFallback(ranking.device);
      const { canApply } = await jury.describe();
      const answered = request.probe && canApply && canAsk(flags) ? await ask(jury, ranking) : ranking;
      await printSolution(flags, answered, generation, canApply);
    } else if (flags.format === 'json') await printJson({ candidates: [], generation }, 2);
    else if (flags.format === 'text') await printLines(generationText(generation));
  });
  requireCandidates(solution.generation);
}

function printSolution(
  flags: ReportOptions,
  ranking: Ranking,
  generation: Generation,
  canAnswer: boolean,
): Promise<void> {
  const isProse = flags.format === 'markdown' || flags.format === 'sarif';
  const candidates = ranking.candidates.map((candidate) => {
    const own = generation.candidates.find(({ id }) => id === candidate.id);
    const notes = [...candidate.notes];
    if (own?.problem) notes.push(`The model did not submit it. ${own.problem}`);
    if (own && isProse) notes.push(`The diagnosis of ${own.model}: ${diagnosisOf(own)}`);
    return { ...candidate, notes, diagnosis: own?.diagnosis };
  });
  const notes = [
    ...ranking.notes,
    ...generation.notes,
    ...generation.failures.map(
      ({ attempt, model, problem }) => `Attempt ${attempt}, by ${model}, gave nothing. ${problem}`,
    ),
    ...usageNotes(generation),
  ];
  const solved = { ...ranking, candidates, notes, generation };
  return printReport(flags, solved, () => [
    ...rankingText(solved),
    '',
    ...diagnosesText(ranking, generation),
    ...questionsText(ranking, canAnswer, flags.repo),
    ...(ranking.behaviour ? nextStepText(ranking, flags.repo) : takingText(ranking)),
  ]);
}

function diagnosesText({ candidates }: Ranking, generation: Generation): Line[] {
  const inOrder = candidates.flatMap(({ id }) => generation.candidates.filter((one) => one.id === id));
  return [
    [['bold', "Diagnoses, in the models' words"]],
    ...inOrder.flatMap((one): Line[] => [`  ${one.id}  ${diagnosisOf(one)}`, [['dim', `    ${factsText(one)}`]]]),
  ];
}

function takingText({ candidates: [best] }: Ranking): Line[] {
  return [
    '',
    [['dim', `To take one, run "patchjury apply ${best?.id ?? 'ID'}". "review" and "refine" take the same ids.`]],
  ];
}

import { Command } from 'commander';
import { InputError, type Ranking } from '../../../core';
import {
  addGenerateOptions,
  solveWith,
  requireCandidates,
  requiredIssue,
  type GenerateFlags,
} from '../options/generate-options';
import { diagnosisOf, factsText, generationText, usageNotes, type PrintedGeneration } from '../render/generate-text';
import { addJudgeOptions, judgeOf, type JudgeFlags } from '../options/judge-options';
import { agentOf, type AgentFlags } from '../options/locate-agent';
import { addModelOptions } from '../options/model-options';
import { rankingText } from '../render/ranking-text';
import { printReport, reportFormat, type ReportOptions } from '../report';
import { options, warnOfFallback } from '../shared';
import { printJson, printLines, type Line } from '../terminal';
import { addTrialOptions, trialOptionsOf, type TrialFlags } from '../options/trial-options';

interface SolveOptions extends GenerateFlags, ReportOptions, TrialFlags, JudgeFlags, AgentFlags {}

export function solveCommand(): Command {
  const command = new Command('solve').description('locate an issue, generate candidates, and rank and review them');
  addTrialOptions(addGenerateOptions(command, 4)).addOption(reportFormat()).addOption(options.verifier());
  command.option('--agent', 'first let a language model search the repository in a read-only terminal');
  return addModelOptions(addJudgeOptions(command), ['locator', 'generator', 'judge']).action(solve);
}

async function solve(flags: SolveOptions): Promise<void> {
  if (flags.locatorModel && !flags.agent) throw new InputError('--locator-model has no effect without --agent.');
  const { generation, ranking } = await solveWith(flags, {
    into: 'last-ranking',
    trial: trialOptionsOf(flags),
    issue: await requiredIssue(flags),
    judge: await judgeOf(flags, true),
    agent: flags.agent ? await agentOf(flags) : undefined,
  });
  if (ranking) {
    warnOfFallback(ranking.device);
    await printSolution(flags, ranking, generation);
  } else if (flags.format === 'json') await printJson({ candidates: [], generation }, 2);
  else if (flags.format === 'text') await printLines(generationText(generation));
  requireCandidates(generation);
}

function printSolution(flags: ReportOptions, ranking: Ranking, generation: PrintedGeneration): Promise<void> {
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
  return printReport(flags, solved, () => [...rankingText(solved), '', ...diagnosesText(ranking, generation)]);
}

function diagnosesText({ candidates }: Ranking, generation: PrintedGeneration): Line[] {
  const inOrder = candidates.flatMap(({ id }) => generation.candidates.filter((one) => one.id === id));
  return [
    [['bold', "Diagnoses, in the models' words"]],
    ...inOrder.flatMap((one): Line[] => [`  ${one.id}  ${diagnosisOf(one)}`, [['dim', `    ${factsText(one)}`]]]),
    '',
    [['dim', `To take one, run "patchjury apply ${inOrder[0]?.id ?? 'ID'}". "review" and "refine" take the same ids.`]],
  ];
}

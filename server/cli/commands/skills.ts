import { relative } from 'node:path';
import { Command } from 'commander';
import { DEFAULT_LEAST_SUPPORT, listOf, plural, problemNotes, type DistilReport, type SkillsView } from '../../../core';
import { addModelOptions, limitsOf, optionalModel, usageLine, type ModelFlags } from '../options/model-options';
import { wholeNumber } from '../options/numbers';
import { control, issueIn, print, Subcommand, withJury, type SharedFlags } from '../shared';
import { warn, type Line } from '../terminal';

export function skillsCommand(): Command {
  return new Command('skills')
    .description('list or learn the lessons that the generator is given')
    .addCommand(listCommand(), { isDefault: true })
    .addCommand(distilCommand());
}

function listCommand(): Command {
  return new Subcommand('list')
    .description('list the skills in .patchjury/skills')
    .option('--issue <file>', 'mark those that the generator would be given for this issue, or - for stdin')
    .shared('repo', 'format')
    .action((flags: SharedFlags & { issue?: string }) =>
      withJury(flags, async (jury) => {
        const issue = flags.issue && (await issueIn(flags.issue));
        const view = await jury.skills(issue, control);
        problemNotes(view).forEach(warn);
        await print(flags, view, listText);
      }),
    );
}

function distilCommand(): Command {
  return addModelOptions(new Subcommand('learn').aliases(['distil', 'distill']), ['generator'])
    .description('draw skills from the stored traces and rejected candidates, with a language model or without')
    .option('--min-support <n>', 'how many issues must support a skill', wholeNumber(1), DEFAULT_LEAST_SUPPORT)
    .option('--dry-run', 'write no skill')
    .shared('repo', 'format')
    .action((flags: SharedFlags & ModelFlags & { minSupport: number; dryRun?: boolean }) =>
      withJury(flags, async (jury) => {
        const model = await optionalModel(flags, 'generator');
        const { minSupport: leastSupport, dryRun } = flags;
        const report = await jury.distil({ ...control, ...limitsOf(flags), model, leastSupport, dryRun });
        [...problemNotes(report), ...report.notes].forEach(warn);
        await print(flags, report, () => [...distilText(report), ...(model ? [usageLine(report.usage)] : [])]);
      }),
    );
}

function listText({ skills, given }: SkillsView): Line[] {
  if (skills.length === 0) return ['There are no skills yet. "patchjury skills learn" draws them from past attempts.'];
  return skills.flatMap(({ name, description, conditions, support, file }): Line[] => [
    [
      ['bold', name],
      ['green', given?.includes(file) ? '  fits the issue' : ''],
    ],
    ...(description ? [`  ${description}`] : []),
    `  When: ${conditions.join('; ')}`,
    [['dim', `  ${relative('.', file)}, supported by ${plural(support.length, 'attempt')}`]],
  ]);
}

function distilText({ attempts, skills, dropped, added, strengthened }: DistilReport): Line[] {
  if (attempts === 0)
    return ['There is nothing to learn from yet: no candidate has been generated or decided on here.'];
  return [
    [['bold', `${plural(skills.length, 'skill')} from ${plural(attempts, 'attempt')}.`]],
    ...skills.map(({ name, support }) => `  ${name} (${support.length})`),
    ...added.map(({ file }) => `Wrote ${relative('.', file)}`),
    ...strengthened.map(({ file }) => `Added support to ${relative('.', file)}`),
    ...(dropped.length > 0 ? [`Too little support: ${listOf(dropped, 5)}.`] : []),
  ];
}

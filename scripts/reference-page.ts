import type { Command, Option } from 'commander';
import { CRITERIA } from '../core/evidence/review/finding';
import { ALL_RULES } from '../core/evidence/review/rules';
import { contributes } from '../package.json';
import { createProgram } from '../server/cli/program';

/** An option of this many commands is explained once. */
const SHARED_BY = 3;

const OPENING = `<!-- Written by \`npx tsx scripts/generate.ts\`. -->

# Reference

\`\`\`sh
patchjury rank --help
\`\`\`

This page lists every [command](#commands), [setting](#settings) and [rule](#rules). Results go to standard output, and progress and warnings go to standard error. Put \`--\` before a name that starts with a dash.

| Exit status | Meaning |
| --- | --- |
| 0 | The command did its work. |
| 1 | A \`--fail-on\` gate tripped. |
| 2 | The usage was wrong or the input unusable. That includes a conflict on apply, and a ranking in which no candidate could be read. |
| 3 | Something else failed. |
`;

const VARIABLES = [
  [
    '`PATCHJURY_CACHE`',
    "The folder of the index and of downloads, in place of `patchjury` in the system's folder for caches.",
  ],
  ['`PATCHJURY_UNTRUSTED`', "With `1`, none of [git's filters](candidates.md#which-filters-run) runs."],
  ['`PATCHJURY_ONNXRUNTIME`', 'The [runtime](models.md#runtimes) of the built-in models.'],
  ['`PATCHJURY_API_KEY`, `OPENAI_API_KEY`, `ANTHROPIC_API_KEY`', "A language model's [key](models.md#keys)."],
  ['`OPENAI_BASE_URL`, `ANTHROPIC_BASE_URL`, `OLLAMA_HOST`', "A [provider's](models.md#providers) address."],
  ['`HTTPS_PROXY`, `HTTP_PROXY`, `NO_PROXY`', 'The [proxy](models.md#keys).'],
  [
    '`PATCHJURY_RETRY_SECONDS`, `PATCHJURY_STALL_SECONDS`',
    "How long to wait after a model's [faults](models.md#faults).",
  ],
  ['`HF_ENDPOINT`, `HF_TOKEN`, `HF_HUB_OFFLINE`', 'The [model hub](models.md#pretrained-models).'],
  ['`GH_TOKEN`, `GITHUB_TOKEN`, `GITHUB_API_URL`', 'Access to [pull requests](review.md#pull-requests).'],
];

function table(heads: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |\n`;
  return [heads, heads.map(() => '---'), ...rows].map(line).join('');
}

/** Help text is plain, and would lose what stands in angle brackets. */
function sentence(text: string): string {
  const capitalised = /^[a-z]+\b(?![:.]\S)/.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text;
  return `${capitalised.replaceAll('<', '\\<').replace(/\.$/, '')}.`;
}

function meaningOf({ description, argChoices, defaultValue }: Option): string {
  const choices = argChoices ? ` It is one of ${argChoices.map((one) => `\`${one}\``).join(', ')}.` : '';
  const hasDefault = typeof defaultValue === 'string' || typeof defaultValue === 'number';
  return sentence(description) + choices + (hasDefault ? ` The default is \`${defaultValue}\`.` : '');
}

function commandSections(): string[] {
  const leavesOf = (command: Command, name: string): { name: string; command: Command; options: Option[] }[] =>
    command.commands.length > 0
      ? command.commands.flatMap((inner) => leavesOf(inner, `${name} ${inner.name()}`.trim()))
      : [{ name, command, options: command.options.filter(({ hidden }) => !hidden) }];
  const leaves = leavesOf(createProgram(), '');
  const all = leaves.flatMap(({ options }) => options);
  const rowOf = (option: Option): string[] => [`\`${option.flags}\``, meaningOf(option)];
  const twinsOf = (option: Option): number => all.filter((one) => String(rowOf(one)) === String(rowOf(option))).length;
  // Of the meanings that one flag has, only the commonest is shared.
  const shared = new Map(
    all
      .filter((option) => twinsOf(option) >= SHARED_BY)
      .sort((a, b) => twinsOf(a) - twinsOf(b))
      .map((option) => [option.long ?? option.flags, rowOf(option)]),
  );
  const isShared = (option: Option): boolean =>
    String(shared.get(option.long ?? option.flags)) === String(rowOf(option));

  const sections = leaves.flatMap(({ name, command, options }) => {
    const [common, own] = [options.filter(isShared), options.filter((option) => !isShared(option))];
    const names = common.map(({ long, flags }) => `\`${long ?? flags}\``).join(', ');
    return [
      `### ${name}\n`,
      `\`patchjury ${name} ${command.usage()}\`\n`,
      `${sentence(command.description())}${names && ` It takes the [shared options](#shared-options) ${names}.`}\n`,
      ...(own.length > 0 ? [table(['Option', 'Meaning'], own.map(rowOf))] : []),
    ];
  });
  const sorted = [...shared].sort(([first], [second]) => (first < second ? -1 : 1)).map(([, row]) => row);
  return ['## Commands\n', ...sections, '### Shared options\n', table(['Option', 'Meaning'], sorted)];
}

function settingSections(): string[] {
  type Setting = { default?: unknown; description?: string; markdownDescription?: string };
  const settings = [contributes.configuration]
    .flat()
    .flatMap(({ properties }) => Object.entries(properties as Record<string, Setting>));
  return [
    '## Settings\n',
    "Nothing needs to be set. These are the editor's settings, which the command line does not read. A repository cannot set any of them.\n",
    table(
      ['Setting', 'Default', 'Meaning'],
      settings.map(([name, one]) => [
        `\`${name}\``,
        `\`${JSON.stringify(one.default)}\``,
        (one.markdownDescription ?? one.description ?? '')
          .replace(/\[([^\]]*)\]\(command:[^)]*\)/g, '**$1**')
          .replaceAll('\n', ' '),
      ]),
    ),
    'Both the editor and the command line read these environment variables.\n',
    table(['Variable', 'Sets'], VARIABLES),
  ];
}

function ruleSections(): string[] {
  return [
    '## Rules\n',
    'The [project file](review.md#the-project-file) can turn a rule off or change its severity.\n',
    ...CRITERIA.flatMap((criterion) => [
      `### ${criterion.charAt(0).toUpperCase()}${criterion.slice(1).replace('-', ' ')}\n`,
      table(
        ['Rule', 'Severity', 'Finds'],
        ALL_RULES.filter((rule) => rule.criterion === criterion).map(({ name, severity, summary }) => [
          `\`${name}\``,
          severity,
          summary,
        ]),
      ),
    ]),
  ];
}

export function referencePage(): string {
  return [OPENING, ...commandSections(), ...settingSections(), ...ruleSections()].join('\n');
}

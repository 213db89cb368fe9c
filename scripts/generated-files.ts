import { configSchema } from '../core/evidence/review/config';
import { CRITERIA } from '../core/evidence/review/finding';
import { ALL_RULES } from '../core/evidence/review/rules';

export function generatedFiles(): Record<string, string> {
  const sections = CRITERIA.map((criterion) => [
    `## ${criterion.charAt(0).toUpperCase()}${criterion.slice(1).replace('-', ' ')}`,
    '',
    '| Rule | Severity | Finds |',
    '| --- | --- | --- |',
    ...ALL_RULES.filter((rule) => rule.criterion === criterion).map(
      ({ name, severity, summary }) => `| \`${name}\` | ${severity} | ${summary} |`,
    ),
    '',
  ]);
  const heading = [
    '<!-- Written by `npx tsx scripts/generate.ts`. -->',
    '',
    '# Rules',
    '',
    'See [review](review.md) for how to turn a rule off or re-grade it.',
    '',
  ];
  return {
    'schemas/patchjury.schema.json': `${JSON.stringify(configSchema(), null, 2)}\n`,
    'docs/rules.md': [...heading, ...sections.flat()].join('\n'),
  };
}

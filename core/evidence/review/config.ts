import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { isFile, type Tree } from '../../patch/tree';
import { LinedText } from '../../repo/syntax-tree';
import { InputError } from '../../support/errors';
import { decodeProse } from '../../support/text';
import { SEVERITIES, type Severity } from './finding';
import { CONFIG_FILE } from './config-file';
import { ALL_RULES } from './rules';

/** The rules that a project has turned off or given another severity. */
export type RuleSettings = ReadonlyMap<string, Severity | 'off'>;

const LEVELS = ['off', ...SEVERITIES] as const;

/** Reads the project file from a candidate's base, so that a patch cannot turn off its own gate. */
export async function readRuleSettings(base: Tree): Promise<RuleSettings> {
  const entry = (await base.read([CONFIG_FILE])).get(CONFIG_FILE);
  return isFile(entry) ? parseRuleSettings(decodeProse(entry.content)) : new Map();
}

function parseRuleSettings(text: string): RuleSettings {
  const fail = (problem: string): InputError => new InputError(`${CONFIG_FILE} in the base: ${problem}.`);
  const errors: ParseError[] = [];
  const config: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (errors[0])
    throw fail(
      `line ${new LinedText(text).lineAt(errors[0].offset)} is not valid JSON (${printParseErrorCode(errors[0].error)})`,
    );
  const entriesOf = (value: unknown, name: string): [string, unknown][] => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) throw fail(`${name} must be an object`);
    return Object.entries(value);
  };

  const settings = new Map<string, Severity | 'off'>();
  for (const [key, value] of entriesOf(config, 'the file')) {
    if (key === 'version' && value !== 1) throw fail(`version ${JSON.stringify(value)} is not known to this Patchjury`);
    if (!['$schema', 'version', 'rules'].includes(key)) throw fail(`"${key}" is not a setting`);
    for (const [rule, given] of key === 'rules' ? entriesOf(value, '"rules"') : []) {
      const level = LEVELS.find((known) => known === given);
      if (!ALL_RULES.some(({ name }) => name === rule)) throw fail(`there is no rule "${rule}"`);
      if (!level) throw fail(`"${rule}" must be one of ${LEVELS.join(', ')}`);
      settings.set(rule, level);
    }
  }
  return settings;
}

export function configSchema(): object {
  const rules = ALL_RULES.map(
    ({ name, summary, severity }) => [name, { description: summary, enum: LEVELS, default: severity }] as const,
  );
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: `Patchjury's project file, ${CONFIG_FILE}`,
    type: 'object',
    allowComments: true,
    allowTrailingCommas: true,
    additionalProperties: false,
    properties: {
      $schema: { type: 'string' },
      version: { const: 1 },
      rules: {
        description: 'Turn a rule off, or give all its findings one severity.',
        type: 'object',
        additionalProperties: false,
        properties: Object.fromEntries(rules),
      },
    },
  };
}

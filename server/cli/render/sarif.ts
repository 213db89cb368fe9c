import {
  CHECK_RULE,
  MODEL_RULE,
  RULES,
  type Finding,
  type JudgeReport,
  type RankedCandidate,
  type Ranking,
} from '../../../core';
import { version } from '../../../package.json';

const LEVELS = { error: 'error', warning: 'warning', info: 'note' };
const ALL_RULES = [...RULES, CHECK_RULE, MODEL_RULE];

/** SARIF 2.1.0, with one run for each candidate. */
export function sarifOf({ candidates, judge }: Ranking): object {
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: candidates.map((candidate) => runOf(candidate, candidates.length > 1, judge)),
  };
}

function runOf(
  { id, rank, status, error, findings, quality, judgement }: RankedCandidate,
  isOneOfSeveral: boolean,
  judge: JudgeReport | undefined,
): object {
  const rules = ALL_RULES.map(({ name, summary, severity, criterion }) => ({
    id: name,
    shortDescription: { text: summary },
    defaultConfiguration: { level: LEVELS[severity] },
    properties: { tags: [criterion] },
  }));
  return {
    tool: { driver: { name: 'Patchjury', version, rules } },
    // Code scanning wants each run of one upload to have its own category.
    automationDetails: { id: isOneOfSeveral ? `patchjury/${id}/` : 'patchjury/' },
    invocations: [
      {
        executionSuccessful: status !== 'unreadable' && status !== 'does-not-apply',
        toolExecutionNotifications: [
          ...(error === undefined ? [] : [{ level: 'error', message: messageOf(error) }]),
          ...(judge && !judge.ran ? [{ level: 'warning', message: messageOf(judge.summary) }] : []),
        ],
      },
    ],
    results: findings.map(resultOf),
    properties: { candidate: id, rank, quality, judgement, judge: judge && { ...judge, verdicts: undefined } },
  };
}

function resultOf({
  rule,
  severity,
  message,
  file,
  line,
  endLine,
  related,
  fingerprint,
  evidence,
  model,
}: Finding): object {
  return {
    ruleId: rule,
    ruleIndex: ALL_RULES.findIndex(({ name }) => name === rule),
    level: LEVELS[severity],
    message: messageOf(model ? `${model} says: ${message}` : message),
    locations: [locationOf(file, line, endLine)],
    relatedLocations: related?.map((other, id) => ({
      id,
      ...locationOf(other.file, other.line),
      message: messageOf(other.message),
    })),
    partialFingerprints: { 'patchjury/v1': fingerprint },
    properties: { evidence, model },
  };
}

/** In SARIF's plain text, square brackets make links and braces make placeholders. */
function messageOf(text: string): object {
  return { text: text.replace(/[[\]]/g, '\\$&').replace(/[{}]/g, '$&$&') };
}

function locationOf(file: string, startLine: number, endLine = startLine): object {
  const uri = file.toWellFormed().split('/').map(encodeURIComponent).join('/');
  return { physicalLocation: { artifactLocation: { uri, uriBaseId: '%SRCROOT%' }, region: { startLine, endLine } } };
}

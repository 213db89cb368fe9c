import {
  ALL_RULES,
  SEVERITIES,
  type Finding,
  type JudgeReport,
  type RankedCandidate,
  type Ranking,
} from '../../../core';
import { version } from '../../../package.json';

const LEVELS = { error: 'error', warning: 'warning', info: 'note' };
const rules = ALL_RULES.map(({ name, summary, severity, criterion }) => ({
  id: name,
  shortDescription: { text: summary },
  defaultConfiguration: { level: LEVELS[severity] },
  properties: { tags: [criterion] },
}));
const TOOL = { driver: { name: 'Patchjury', version, rules } };
/** GitHub refuses a file with more. */
const MOST = { runs: 20, results: 25_000 };

/** SARIF 2.1.0, with one run for each candidate. Where those are too many, the last run holds all the rest. */
export function sarifOf({ candidates, judge }: Ranking): object {
  const own = candidates.length > MOST.runs ? candidates.slice(0, MOST.runs - 1) : candidates;
  const rest = candidates.slice(own.length);
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      ...own.map((one) => runOf(one, candidates.length > 1, judge)),
      ...(rest.length > 0 ? [sharedRunOf(rest)] : []),
    ],
  };
}

function sharedRunOf(candidates: readonly RankedCandidate[]): object {
  const findings = candidates.flatMap(({ id, findings: own }) =>
    own.map((finding) => ({ ...finding, message: `${id}: ${finding.message}` })),
  );
  const gravest = SEVERITIES.flatMap((severity) => findings.filter((one) => one.severity === severity));
  const errors = candidates.flatMap(({ id, error }) => (error === undefined ? [] : `${id}: ${error}`));
  return {
    tool: TOOL,
    automationDetails: { id: 'patchjury/the other candidates/' },
    invocations: [
      {
        executionSuccessful: errors.length === 0,
        toolExecutionNotifications: errors.map((error) => ({ level: 'error', message: messageOf(error) })),
      },
    ],
    results: gravest.slice(0, MOST.results).map(resultOf),
    properties: { candidates: candidates.map(({ id }) => id) },
  };
}

function runOf(
  { id, rank, status, error, findings, quality, judgement }: RankedCandidate,
  isOneOfSeveral: boolean,
  judge: JudgeReport | undefined,
): object {
  return {
    tool: TOOL,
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

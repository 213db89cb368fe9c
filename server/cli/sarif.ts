import { CHECK_RULE, RULES, type Finding, type RankedCandidate, type Ranking } from '../../core';
import { version } from '../../package.json';

const LEVELS = { error: 'error', warning: 'warning', info: 'note' };
const ALL_RULES = [...RULES, CHECK_RULE];

/** SARIF 2.1.0, with one run for each candidate. */
export function sarifOf({ candidates }: Ranking): object {
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: candidates.map((candidate) => runOf(candidate, candidates.length > 1)),
  };
}

function runOf({ id, rank, status, error, findings, quality }: RankedCandidate, isOneOfSeveral: boolean): object {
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
        toolExecutionNotifications: error === undefined ? [] : [{ level: 'error', message: messageOf(error) }],
      },
    ],
    results: findings.map(resultOf),
    properties: { candidate: id, rank, quality },
  };
}

function resultOf({ rule, severity, message, file, line, endLine, related, fingerprint, evidence }: Finding): object {
  return {
    ruleId: rule,
    ruleIndex: ALL_RULES.findIndex(({ name }) => name === rule),
    level: LEVELS[severity],
    message: messageOf(message),
    locations: [locationOf(file, line, endLine)],
    relatedLocations: related?.map((other, id) => ({
      id,
      ...locationOf(other.file, other.line),
      message: messageOf(other.message),
    })),
    partialFingerprints: { 'patchjury/v1': fingerprint },
    properties: { evidence },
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

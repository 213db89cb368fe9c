import { posix } from 'node:path';
import { type ThemeIcon } from 'vscode';
import type { Finding, RankedCandidate, Reference, SymbolImpact } from '../../server/protocol';
import { countOf } from '../ui/plain-text';
import { icon, opening, Row } from '../ui/row';

const SEVERITY_ICONS: Record<Finding['severity'], ThemeIcon> = {
  error: icon('error', 'problemsErrorIcon.foreground'),
  warning: icon('warning', 'problemsWarningIcon.foreground'),
  info: icon('info', 'problemsInfoIcon.foreground'),
};

/** A candidate's findings and impact. */
export function reviewRows({ id, findings, dismissed, impact }: RankedCandidate): Row[] {
  return [
    ...findings.map((finding) => findingRow(finding, id)),
    ...(dismissed ? [new Row(`${countOf(dismissed, 'finding')} dismissed`, icon('eye-closed'))] : []),
    ...(impact?.length ? [impactRow(impact, id)] : []),
  ];
}

function findingRow(finding: Finding, id: string): Row {
  const { message, severity, file, line, rule, evidence, fingerprint, model } = finding;
  return new Row(model === undefined ? message : `Model: ${message}`, SEVERITY_ICONS[severity], {
    description: `${posix.basename(file)}:${line}`,
    tooltip: `${message} (${model ?? rule}, ${severity})\n${file}:${line}\n${evidence}`,
    contextValue: 'finding',
    fingerprint,
    command: opening(id, file, line),
  });
}

function impactRow(impact: readonly SymbolImpact[], id: string): Row {
  const unreached = impact.filter(({ testCount, change }) => testCount === 0 && change !== 'removed').length;
  return new Row(`Impact: ${countOf(impact.length, 'symbol')}`, icon('references'), {
    description: unreached ? `${unreached} that no test reaches` : undefined,
    children: impact.map((symbol) => symbolRow(symbol, id)),
  });
}

function symbolRow(impact: SymbolImpact, id: string): Row {
  const { symbol, file, line, change, callerCount, testCount } = impact;
  const reach =
    callerCount === undefined || testCount === undefined
      ? ['callers not searched']
      : [countOf(callerCount, 'caller'), testCount ? countOf(testCount, 'test') : 'no test'];
  const references = (all: readonly Reference[] = [], count = 0, name: string): Row[] => [
    ...all.map(
      (one) =>
        new Row(`${one.file}:${one.line}`, icon(name), {
          description: one.via === undefined ? undefined : `via ${one.via}`,
          command: opening(id, one.file, one.line),
        }),
    ),
    ...(count > all.length ? [new Row(`and ${count - all.length} more`, icon(name))] : []),
  ];
  return new Row(symbol, icon(`diff-${change}`), {
    description: [change, ...reach].join(' · '),
    tooltip: `${symbol} in ${file}:${line}`,
    command: opening(id, file, line),
    children: [
      ...references(impact.callers, callerCount, 'call-incoming'),
      ...references(impact.tests, testCount, 'beaker'),
    ],
  });
}

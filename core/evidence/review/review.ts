import type { SourceEdit } from '../../agreement/source-edit';
import type { Codebase } from '../../repo/codebase';
import type { SyntaxReader } from '../../repo/syntax';
import { giveWay } from '../../support/give-way';
import { sha256 } from '../../support/hash';
import { excerpt, readable } from '../../support/text';
import type { Assessment, SymbolImpact } from './assessment';
import { changedSymbols, type ChangedSymbol } from './changed-symbols';
import type { RuleSettings } from './config';
import { SEVERITIES, type Criterion, type Finding, type Observation } from './finding';
import { impactOf } from './impact';
import { qualityOf } from './quality';
import type { ReviewedFile } from './reviewed-file';
import type { Hit, Rule, Subject } from './rule';
import { RULES } from './rules';
import { withoutSecrets } from './rules/secret';

export interface ReviewInput {
  issue: string;
  files: ReviewedFile[];
  edit: SourceEdit;
  rivals: readonly SourceEdit[];
  codebase?: Codebase;
  settings: RuleSettings;
  syntax: SyntaxReader;
}

export interface Review {
  observations: Observation[];
  impact: SymbolImpact[];
  symbols: ChangedSymbol[];
}

// Input for tests is often wrong on purpose.
const FIXTURE =
  /(^|\/)(_*(test)?fixtures?_*|testdata|test[_-]data|__snapshots__|(tests?|spec)\/(format|samples?|data|cases|ui|inputs?|markup|detect)[\w-]*)\//;
const MOST_HITS_OF_A_RULE = 20;

/** Runs every rule that is on over one candidate. `earlier` is its review beside other rivals. */
export async function review(input: ReviewInput, earlier?: Review): Promise<Review> {
  const { settings } = input;
  const code = input.files.filter(
    ({ language, role, path }) => language && (role === 'source' || role === 'test') && !FIXTURE.test(path),
  );
  const symbols = earlier?.symbols ?? code.flatMap(changedSymbols);
  const impact = earlier?.impact ?? impactOf(input.files, symbols, input.edit, input.codebase);
  const [source, tests] = [code.filter(({ role }) => role === 'source'), code.filter(({ role }) => role === 'test')];
  const { issue, files, edit, rivals, codebase, syntax } = input;
  const subject: Subject = { issue, files, edit, rivals, codebase, syntax, code, source, tests, symbols, impact };

  const observations: Observation[] = [];
  for (const rule of RULES) {
    if (settings.get(rule.name) === 'off') continue;
    if (earlier && !rule.readsRivals) {
      for (const one of earlier.observations) if (one.rule === rule.name) observations.push(one);
      continue;
    }
    if (input.codebase) await giveWay();
    const result = rule.check(subject);
    const hits = Array.isArray(result) ? result : await result;
    if (hits.length === 0) continue;
    // The gravest are kept, so that the cap cannot open a gate.
    const all = hits.map((hit) => toObservation(rule, hit)).sort(bySeverity);
    observations.push(...all.slice(0, MOST_HITS_OF_A_RULE));
  }
  return { observations, impact, symbols };
}

function toObservation(
  rule: Rule,
  { file, line, endLine = line, evidence, severity, message, related, fix }: Hit,
): Observation {
  const source = (file.after ?? file.before)?.source;
  const within = (number: number): number => Math.max(1, Math.min(number, source?.lineCount ?? number));
  return {
    rule: rule.name,
    severity: severity ?? rule.severity,
    criterion: rule.criterion,
    file: readable(file.path),
    line: within(line),
    endLine: within(endLine),
    message: withoutSecrets(message),
    evidence: excerpt(withoutSecrets(evidence ?? source?.line(within(line)).slice(0, 1000) ?? file.path), 200),
    related,
    // Without the files there is nothing to make a new patch from.
    fix: source || fix?.kind === 'drop-file' ? fix : undefined,
  };
}

function bySeverity(first: Observation, second: Observation): number {
  return SEVERITIES.indexOf(first.severity) - SEVERITIES.indexOf(second.severity);
}

function inFindingOrder(a: Observation, b: Observation): number {
  return bySeverity(a, b) || (a.file < b.file ? -1 : Number(a.file > b.file)) || a.line - b.line;
}

/** Applies the project's settings to what was observed, and gives each finding its fingerprint. */
export function findingsOf(observations: readonly Observation[], settings: RuleSettings): Finding[] {
  const repeats = new Map<string, number>();
  return observations.flatMap((observation): Finding[] => {
    const severity = settings.get(observation.rule) ?? observation.severity;
    const key = [
      observation.rule,
      observation.file,
      observation.evidence.replace(/\s+/g, ''),
      // A model words the same finding differently on each run.
      observation.model === undefined ? observation.message.replace(/\d+/g, '') : observation.criterion,
      // To dismiss the calls that were broken then says nothing of one that is broken later.
      ...(observation.criterion === 'side-effects' ? (observation.related ?? []) : [])
        .map(({ file }) => file)
        .sort()
        .slice(1),
    ].join('\0');
    repeats.set(key, (repeats.get(key) ?? 0) + 1);
    return severity === 'off'
      ? []
      : [{ ...observation, severity, fingerprint: sha256(`${key}\0${repeats.get(key) ?? 0}`).slice(0, 16) }];
  });
}

/** Leaves out what the user has dismissed, and scores the rest. */
export function assess(
  all: readonly Finding[],
  dismissed: ReadonlySet<string>,
  {
    breaksTests = false,
    parses = true,
    unexamined = [],
  }: { breaksTests?: boolean; parses?: boolean; unexamined?: readonly Criterion[] } = {},
): Omit<Assessment, 'impact'> {
  const findings = all.filter(({ fingerprint }) => !dismissed.has(fingerprint)).sort(inFindingOrder);
  return {
    findings,
    dismissed: all.length - findings.length,
    quality: parses ? qualityOf(findings, breaksTests, unexamined) : undefined,
  };
}

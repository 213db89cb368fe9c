import { familyOf, roleOf } from '../patch/file-roles';
import type { FileEvidence } from './evidence/files';
import type { Survey } from './evidence/survey';

/** In log-odds. */
const HANDICAP = { slight: 1, some: 2.5, heavy: 8, unmatched: 9 };

/**
 * The model learnt from fixes to code, among files that all match somewhat. This is for the files that it never saw.
 * Tests and prose repeat an issue's words, and would otherwise lead.
 */
export function handicapOf(evidence: FileEvidence, code: readonly FileEvidence[], survey: Survey): number {
  const { isCode, signals, index, file } = evidence;
  if (!isMatched(evidence)) return HANDICAP.unmatched;
  if (isCode) return isOffTheTrace(evidence, code) ? HANDICAP.some : 0;
  if (!code.some(isMatched)) return HANDICAP.slight;
  if (file.facts.kind === 'test') return HANDICAP.heavy;
  if (signals.pathNamed > 0.4) return HANDICAP.slight;
  const { matches, weights } = survey;
  const role = roleOf({ path: file.facts.path, kind: 'modify' });
  const hasNameThatCodeLacks = matches
    .placesIn(index)
    .some((place) => (weights.compounds[place] ?? 0) >= 1 && matches.holders[place] === 0);
  return hasNameThatCodeLacks && role !== 'docs' && role !== 'test' ? HANDICAP.some : HANDICAP.heavy;
}

/** The repositories that it learnt from mostly have one language, so it cannot know that a trace rules others out. */
function isOffTheTrace({ file, signals }: FileEvidence, code: readonly FileEvidence[]): boolean {
  const traced = code
    .filter((other) => other.signals.nearInnermost > 0.5)
    .map((other) => familyOf(other.file.facts.path));
  return traced.length > 0 && signals.pathNamed < 0.5 && !traced.includes(familyOf(file.facts.path));
}

function isMatched({ signals, trace }: FileEvidence): boolean {
  const { all, pathWords, named, defines, similar, called, calledInTests, importedInTests } = signals;
  const kinship = signals.isBase + signals.implementsAlike + signals.passesOn + signals.changedWithBest + signals.cited;
  return (
    trace.weight + kinship + all + pathWords + named + defines + similar + called + calledInTests + importedInTests > 0
  );
}

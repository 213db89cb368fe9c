import { accepts, type Decision, type ShownCandidate } from '../feedback/decision';
import { decisionStore, readDecisions } from '../feedback/log';
import { testsOf } from '../feedback/shown';
import { provenanceOf } from '../patch/provenance';
import { tracesOf } from '../llm/trace-reading';
import { asAccepted, experienceOf, GENERATORS, testFailuresOf, type Experience } from '../authors/skills/experience';
import { outgoingText } from '../store/outgoing';
import type { Store } from '../store/store';
import { InputError } from '../support/errors';
import { decodeExactly } from '../support/text';
import { CASES, isRanked } from '../case/case-record';
import { baseOf } from '../decisions/seen';
import { usersWordOn } from '../decisions/users-word';
import { decide } from '../verdict/decide';
import type { AnsweredQuestion } from '../verdict/ranking';

/** What a ranking or a decision adds to what is known of an attempt. */
type Evidence = Pick<Experience, 'id' | 'issue'> & Partial<Experience> & { isAccepted?: boolean };

/** The generator's traces, joined with what rankings and the user made of them, and candidates from elsewhere. */
export async function experiencesIn(store: Store): Promise<{ experiences: Experience[]; notes: string[] }> {
  const known = new Map<string, Experience>();
  const notes: string[] = [];
  for await (const trace of tracesOf(store)) {
    if (trace instanceof InputError) notes.push(trace.message);
    else if (GENERATORS.includes(trace.agent)) known.set(trace.id, experienceOf(trace));
  }
  const accepted = new Set<string>();
  const add = ({ id, findings = [], failures = [], isAccepted, ...rest }: Evidence): void => {
    if (isAccepted) accepted.add(id);
    else if (isAccepted === false) accepted.delete(id);
    const earlier = known.get(id);
    known.set(id, {
      id,
      // The user may have put the issue right since the attempt.
      issue: rest.issue || (earlier?.issue ?? ''),
      rivalry: earlier?.rivalry ?? rest.rivalry,
      criticism: rest.criticism ?? earlier?.criticism,
      outcome: rest.outcome ?? earlier?.outcome ?? 'unknown',
      verdict: rest.verdict ?? earlier?.verdict,
      patch: earlier?.patch ?? rest.patch,
      findings: earlier?.findings.length ? earlier.findings : findings,
      failures: [...new Set([...(earlier?.failures ?? []), ...failures])],
      steps: earlier?.steps ?? [],
    });
  };
  const passingOver = (error: unknown): [] => {
    if (!(error instanceof InputError)) throw error;
    notes.push(error.message);
    return [];
  };
  const ranked: Evidence[] = [];
  for (const id of await store.ids(CASES)) ranked.push(...(await rankedIn(store, id).catch(passingOver)));
  // Patches from elsewhere count only once the user has decided on them.
  for (const evidence of ranked) if (known.has(evidence.id)) add(evidence);
  const { decisions, problems } = await readDecisions(store);
  for (const decision of decisions) (await decidedBy(store, decision).catch(passingOver)).forEach(add);
  for (const { id, issue, criticism } of ranked) if (known.has(id)) add({ id, issue, criticism });
  const experiences = [...known.values()].map((one) => (accepted.has(one.id) ? asAccepted(one) : one));
  return { experiences, notes: [...new Set([...notes, ...problems])] };
}

function graveOf<One extends { severity: string }>(findings: readonly One[]): One[] {
  return findings.filter(({ severity }) => severity !== 'info');
}

/** To leave the base's own failures as they were is neither a success nor a failure to learn from. */
function testedAs(tests: ShownCandidate['tests']): Partial<Experience> {
  if (!tests || tests.outcome === 'not-run') return {};
  const isUnmoved = tests.stillFailing > 0 && tests.fixed + tests.failsOwn === 0 && tests.standing === 0;
  return isUnmoved ? {} : { outcome: tests.outcome, verdict: tests.summary };
}

function failuresIn(tests: ShownCandidate['tests']): Experience['failures'] {
  return testFailuresOf({ broken: !!tests?.broken, stillFailing: !!tests?.missed });
}

/** A model may be sent it. */
async function textOf(store: Store, blob: string | undefined): Promise<string | undefined> {
  return blob === undefined ? undefined : outgoingText(decodeExactly(await store.getBlob(blob)));
}

async function rankedIn(store: Store, caseId: string): Promise<Evidence[]> {
  const record = await store.read(CASES, caseId);
  if (!isRanked(record)) return [];
  const issue = outgoingText(record.issue);
  const { candidates, answered = [] } = decide(
    record.result.testimony,
    await usersWordOn(store, record.issue, baseOf(record)),
  );
  const evidence: Evidence[] = [];
  for (const { id, hash, findings, trial, judgement } of candidates) {
    const patch = await textOf(store, record.result.patches.find((one) => one.id === id)?.blob);
    const own = provenanceOf(patch ?? '')?.traceId ?? (hash && `candidate-${hash.slice(0, 12)}`);
    if (own === undefined) continue;
    const tests = trial && testsOf(trial);
    const missed = answered.flatMap((question) => missedAnswer(question, id));
    const criticism = outgoingText([...missed, judgement?.reasoning ?? ''].join('\n').trim()) || undefined;
    const ending =
      missed.length > 0
        ? ({ outcome: 'failed', verdict: "it goes against the user's answer" } as const)
        : testedAs(tests);
    evidence.push({
      id: own,
      issue,
      patch,
      criticism,
      findings: graveOf(findings),
      failures: failuresIn(tests),
      ...ending,
    });
  }
  return evidence;
}

function missedAnswer({ code, answer, wanted, options }: AnsweredQuestion, id: string): string[] {
  const gives = options.find(({ candidates }) => candidates.includes(id))?.outcome;
  if (gives === undefined || answer === 'any' || gives === wanted) return [];
  return [`${code} gives ${gives}, and the user wants ${wanted ?? 'something else'}.`];
}

async function decidedBy(store: Store, decision: Decision): Promise<Evidence[]> {
  const { shown, subjects, kind, criterion } = decision;
  if (!shown || kind === 'dismiss' || kind === 'answer') return [];
  const own = decisionStore(store);
  const issue = (await textOf(own, shown.issue)) ?? '';
  const evidence: Evidence[] = [];
  for (const { id, hash, given, edit, findings, tests } of shown.candidates) {
    const isSubject = subjects.includes(id);
    const traceId = provenanceOf((await textOf(store, given).catch(() => undefined)) ?? '')?.traceId;
    if (hash === undefined || (!isSubject && traceId === undefined)) continue;
    const verdict: Partial<Evidence> = accepts(decision)
      ? { isAccepted: true }
      : {
          isAccepted: false,
          outcome: 'failed',
          verdict: `the user rejected it${criterion ? ` for its ${criterion}` : ''}`,
        };
    evidence.push({
      id: traceId ?? `candidate-${hash.slice(0, 12)}`,
      issue,
      rivalry: shown.candidates
        .map((one) => one.hash)
        .sort()
        .join(),
      patch: await textOf(own, edit?.patch),
      findings: graveOf(findings),
      failures: failuresIn(tests),
      ...(isSubject ? verdict : testedAs(tests)),
    });
  }
  return evidence;
}

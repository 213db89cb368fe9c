import { sha256 } from '../../support/hash';
import type { Examined } from '../examine';
import type { EvidenceKind } from '../kind';
import type { Finding } from '../review/finding';
import { settingsFor } from '../review/inspect';
import { findingsOf } from '../review/review';
import { describeTests } from './describe';
import type { CandidateTrial, CrossExaminedTest, TrialCandidate, TrialReport } from './report';
import { Suites } from './suites';
import { runTrial } from './trial';
import { testsOfUser } from './uncommitted';
import { weightOfTrial } from './weights';

export interface Tested {
  /** Its id in the report. */
  ranAs: string;
  trial: CandidateTrial;
  /** What the checks found. */
  findings: Finding[];
}

const KEPT = 'The test results are kept from an earlier run.';
const UNMEASURED = 'none has been measured for rankings with test results';

const OUTCOMES = { passed: { value: 'passes' }, failed: { value: 'fails' } };
/** It must be looked up to be answered, where a probe shows its input. */
const EASE_OF_A_TEST = 0.3;

const NOT_RUN: CandidateTrial = {
  outcome: 'not-run',
  summary: 'not run',
  standing: 0,
  fixed: [],
  broken: [],
  stillFailing: [],
  skipped: [],
  flaky: [],
};

/** The user's test command and checks, run on the base and on every candidate. */
export const tests: EvidenceKind<TrialReport, Tested> = {
  name: 'tests',

  isAskedFor: ({ trial }) => trial !== undefined,

  async gather({ candidates, request }) {
    const result = await runTrial(runnable(candidates), request.trial ?? {}, request);
    const of = new Map<string, Tested>();
    for (const candidate of candidates) {
      const { id } = candidate;
      const { trial, observations = [] } = result.candidates.get(id) ?? {};
      if (trial) of.set(id, { ranAs: id, trial, findings: findingsOf(observations, await settingsFor(candidate)) });
    }
    return { ofGroup: result.report, of };
  },

  async restsOn({ candidates, request }, earlier) {
    const { test } = request.trial ?? earlier?.options ?? {};
    const uncommitted = test === undefined ? [] : await testsOfUser(runnable(candidates), new Suites(test));
    const files = uncommitted.map(({ path, after }) => [path, after?.mode, after && sha256(after.content)]);
    return files.length > 0 ? sha256(JSON.stringify(files)) : '';
  },

  weigh(own) {
    if (!own) return { reports: { trial: NOT_RUN } };
    const { trial, findings } = own;
    const { logOdds, refutes } = weightOfTrial(trial);
    const uncalibratedBecause = logOdds === 0 && trial.standing === 0 ? undefined : UNMEASURED;
    return { logOdds, refutes, standing: trial.standing, uncalibratedBecause, reports: { trial, findings } };
  },

  distinctions: ({ ofGroup: { crossExamination = [] }, of }) =>
    crossExamination
      .filter(({ verdict }) => verdict === 'author-only')
      .map(({ test, author, results }, at) => {
        const outcomes = [...of].flatMap(([id, { ranAs }]) => {
          const result = results.find((then) => then.id === ranAs)?.result;
          return result === 'passed' || result === 'failed' ? [[id, OUTCOMES[result]] as const] : [];
        });
        const key = sha256(JSON.stringify([author, test])).slice(0, 16);
        const code = `the test "${test}" by ${author}`;
        return {
          id: `t${at + 1}`,
          key,
          code,
          base: OUTCOMES.failed,
          outcomes: new Map(outcomes),
          ease: EASE_OF_A_TEST,
        };
      }),

  report({ ofGroup, of, isKept }, candidates) {
    if (!isKept) return { trial: ofGroup };
    const underPresentIds = (row: CrossExaminedTest): CrossExaminedTest => ({
      ...row,
      results: candidates.map(({ id }) => ({
        id,
        result: row.results.find((then) => then.id === of.get(id)?.ranAs)?.result ?? 'not-run',
      })),
    });
    const crossExamination = ofGroup.crossExamination?.map(underPresentIds);
    return { trial: { ...ofGroup, crossExamination, notes: [KEPT, ...ofGroup.notes] } };
  },

  describe: describeTests,
  describeMissing: describeTests,
};

function runnable(candidates: readonly Examined[]): TrialCandidate[] {
  return candidates.flatMap(({ id, hash, fitted, status }) =>
    fitted && hash && status === 'ranked' ? { id, hash, base: fitted.base.origin, changes: fitted.changes } : [],
  );
}

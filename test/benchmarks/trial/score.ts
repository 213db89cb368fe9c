import { join } from 'node:path';
import { STATUSES, type Status } from '../../../core/evidence/examine';
import { counts } from '../../../core/evidence/tests/parametrized';
import type { CandidateTrial } from '../../../core/evidence/tests/report';
import { signsOf, TRIAL_WEIGHTS, weightOfTrial, type TrialSign } from '../../../core/evidence/tests/weights';
import { estimate, resamples, Tally } from '../../../lab/eval/metrics';
import { Folder } from '../../support/folder';
import { fitWeights, type Example } from './fit';
import type { Sampled } from './sample';
import type { Tried } from './try-group';

type Group = Sampled & { tried: Tried };
interface Scored extends Example {
  status: Status;
  trial?: CandidateTrial;
}

const SIGNS = Object.keys(TRIAL_WEIGHTS) as TrialSign[];
const FOLDS = 5;

/** The command line's scores, from verifiers that never saw the repository. */
function verified(groups: Group[], repos: string, folds: string) {
  const results = new Map<string, { id: number; status: Status; verifierProbability: number }[]>();
  for (const fold of new Set(groups.map(({ issue }) => issue.fold))) {
    const rows = groups
      .filter(({ issue }) => issue.fold === fold)
      .map(({ issue: { id, issue, repo, base_commit }, group }) => {
        const candidates = group.map(({ patch }, index) => ({ id: index, patch }));
        return JSON.stringify({ id, issue, repo, base_commit, candidates });
      });
    const args = ['rank', '--batch', '-', '--repos', repos, '--verifier', join(folds, `fold-${fold}.onnx`)];
    const { status, stdout, stderr } = new Folder(process.cwd()).run(args, { input: rows.join('\n') });
    if (status !== 0) throw new Error(stderr);
    for (const line of stdout.trimEnd().split('\n')) results.set(JSON.parse(line).id, JSON.parse(line).candidates);
  }
  return results;
}

/** The carrier did not write the generated tests, so it answers for them as its rivals do: only where they count. */
function trialOf({ trials, carrier, report }: Tried, id: string): CandidateTrial | undefined {
  if (id !== carrier || !report) return trials[id];
  const isGenerated = (test: string) => test.includes('test_generated_');
  const failed = (report.crossExamination ?? []).filter(
    (row) =>
      isGenerated(row.test) && counts(row) && row.results.some((one) => one.id === id && one.result === 'failed'),
  );
  const { failsOwn = [], failsRivals = [] } = trials[id];
  return {
    ...trials[id],
    failsOwn: failsOwn.filter((test) => !isGenerated(test)),
    failsRivals: [...failsRivals, ...failed.map(({ test }) => test)],
  };
}

export function score(groups: Group[], repos: string, folds: string) {
  const verdicts = verified(groups, repos, folds);
  const all = groups.map(({ issue, group, tried }) =>
    (verdicts.get(issue.id) ?? []).map(({ id, status, verifierProbability }): Scored => {
      const trial = trialOf(tried, String(id));
      const chance = Math.min(Math.max(verifierProbability, 1e-5), 1 - 1e-5);
      const signs = SIGNS.map((sign) => Number(!!trial && signsOf(trial)[sign]));
      return { isRight: group[id].resolved, status, trial, offset: Math.log(chance / (1 - chance)), signs };
    }),
  );
  const ranked = all.map((group) => group.filter(({ status }) => status === 'ranked'));
  const heldOut = Array.from({ length: FOLDS }, (_, fold) => fitWeights(ranked.filter((_, at) => at % FOLDS !== fold)));
  const fitted = ({ offset, signs }: Scored, at: number) =>
    signs.reduce((total, one, sign) => total + one * heldOut[at % FOLDS][sign], offset);
  const standing = ({ trial }: Scored) => trial?.standing ?? 0;

  const orders: Record<string, (one: Scored, at: number) => number[]> = {
    'the verifier': (one) => [one.offset],
    'standing by the existing tests, then the verifier': (one) => [Math.ceil(standing(one)), one.offset],
    'standing, then cross-validated weights': (one, at) => [standing(one), fitted(one, at)],
    'standing, then the shipped weights': (one) => [
      standing(one),
      one.offset + (one.trial ? weightOfTrial(one.trial).logOdds : 0),
    ],
    'cross-validated weights alone': (one, at) => [fitted(one, at)],
  };
  const tallies = Object.values(orders).map((keyOf) =>
    all.map((group, at) => {
      const keys = group.map((one) => [-STATUSES.indexOf(one.status), ...keyOf(one, at)]);
      const beats = (a: number[], b: number[]) => (a.map((part, index) => part - b[index]).find(Boolean) ?? 0) > 0;
      const scores = keys.map((key) => keys.filter((other) => beats(key, other)).length);
      return Tally.of([{ resolved: group.map(({ isRight }) => isRight), scores }]);
    }),
  );
  for (const project of [undefined, 'django', 'sympy']) {
    const some = tallies.map((own) => own.filter((_, at) => !project || groups[at].project === project));
    console.log(`${project ?? 'All'}: ${some[0].length} issues`);
    console.table(Object.fromEntries(Object.keys(orders).map((name, at) => [name, compared(some[at], some[0])])));
  }

  const weights = fitWeights(ranked);
  const share = (some: Scored[]) => ({ candidates: some.length, right: some.filter(({ isRight }) => isRight).length });
  console.table({
    all: share(all.flat()),
    refuted: share(all.flat().filter(({ trial }) => trial && weightOfTrial(trial).refutes)),
    'not run': share(all.flat().filter(({ trial }) => !trial || trial.outcome === 'not-run')),
    ...Object.fromEntries(
      SIGNS.map((sign, at) => [
        sign,
        {
          ...share(all.flat().filter(({ signs }) => signs[at])),
          fitted: weights[at].toFixed(2),
          'in the folds': heldOut.map((fold) => fold[at].toFixed(1)).join(' '),
        },
      ]),
    ),
  });
  const seconds = groups.map(({ tried }) => tried.seconds).sort((a, b) => a - b);
  const withGenerated = groups.filter(({ tried }) => tried.sources.length > 0).length;
  console.log(
    `${withGenerated} issues have generated tests. The median took ${seconds[seconds.length >> 1].toFixed(0)} s.`,
  );
}

function compared(own: Tally[], baseline: Tally[]) {
  const [after, before] = [own, baseline].map((tallies) =>
    resamples(tallies.length).map((draw) => Tally.sum(draw.map((index) => tallies[index])).gapClosed),
  );
  const shown = (figures: number[]) => {
    const [value, low, high] = Object.values(estimate(figures)).map((figure) => (figure * 100).toFixed(1));
    return `${value} (${low} to ${high})`;
  };
  const moved = (sign: number) => own.filter(({ picked }, at) => Math.sign(picked - baseline[at].picked) === sign);
  return {
    'gap closed': shown(after),
    'paired gain': shown(after.map((gap, index) => gap - before[index])),
    'first picks better, worse': `${moved(1).length}, ${moved(-1).length}`,
  };
}

// Fits the shipped calibration to out-of-fold scores, and measures it on repositories that it was not fitted to.
import { join } from 'node:path';
import { Command } from 'commander';
import { adaptedLogOdds, leadsOf, levelOf, logOddsOf, mean } from '../../core/evidence/verifier/adaptation';
import { Verifier } from '../../core/evidence/verifier/verifier';
import { regress } from '../../core/feedback/adapt-regression';
import { SourceCache } from '../../core/repo/source-files';
import { SyntaxReader } from '../../core/repo/syntax';
import { probabilityOf } from '../../core/support/odds';
import { rankCandidates } from '../../core/verdict/gather';
import { readLabelledData } from '../../lab/data/labelled-data';
import { estimate, resamples, Tally } from '../../lab/eval/metrics';

const options = new Command()
  .requiredOption('--data <path>')
  .requiredOption('--folds <dir>', 'the out-of-fold verifiers')
  .option('--pool <name>', 'the groups to fit to', 'strong-4')
  .parse()
  .opts();

type Group = { issue: string; fold: number; contenders: Scored[]; others: boolean[] };
type Scored = { hash?: string; logOdds: number; lines: number; resolved: boolean };

async function scoredGroups(): Promise<Group[]> {
  const issues = await readLabelledData(options.data);
  const [syntax, sources, groups] = [new SyntaxReader(), new SourceCache(), [] as Group[]];
  for (const fold of new Set(issues.map((issue) => issue.fold ?? 0))) {
    const verifier = await Verifier.load('cpu', join(options.folds, `fold-${fold}.onnx`));
    for (const { id, issue, candidates, groups: own } of issues.filter((one) => one.fold === fold)) {
      for (const { members } of own.filter(({ pool }) => pool === options.pool)) {
        const given = members.map((member) => ({ id: String(member), patch: candidates[member]!.patch, bases: [] }));
        const ranking = await rankCandidates(issue ?? '', given, { verifier, syntax, sources }, { scoresOnly: true });
        const scored = ranking.candidates.map(({ id, hash, contends, verifierProbability }) => {
          const { resolved } = candidates[Number(id)]!;
          return { hash, contends, resolved, logOdds: logOddsOf(verifierProbability), lines: 0 };
        });
        const others = scored.filter(({ contends }) => !contends).map(({ resolved }) => resolved);
        groups.push({ issue: id, fold, contenders: scored.filter(({ contends }) => contends), others });
      }
    }
    await verifier.close();
  }
  await syntax.close();
  return groups;
}

function fit(groups: Group[]) {
  const rows = groups.flatMap(({ contenders }) =>
    leadsOf(contenders).map((spread, at) => ({
      terms: Object.entries({ shift: 1, slope: levelOf(contenders), spread }),
      label: contenders[at]!.resolved,
      weight: 1,
    })),
  );
  const weights = regress(rows, (name) => ({ mean: Number(name !== 'shift'), deviation: 10 }));
  return Object.fromEntries(weights) as { shift: number; slope: number; spread: number };
}

function outcomeOf({ contenders, others }: Group, calibration?: ReturnType<typeof fit>) {
  const probabilities = [...adaptedLogOdds(contenders, { calibration }).map(probabilityOf), ...others.map(() => 0)];
  return { resolved: [...contenders.map(({ resolved }) => resolved), ...others], scores: probabilities, probabilities };
}

async function main() {
  const groups = await scoredGroups();
  const whole = fit(groups);
  const without = new Map(
    [...new Set(groups.map(({ fold }) => fold))].map((fold) => [fold, fit(groups.filter((one) => one.fold !== fold))]),
  );
  console.log('fitted to all', whole, 'and without each fold', without);
  const calibrations = {
    none: () => undefined,
    'fitted to all': () => whole,
    'fitted to other folds': (one: Group) => without.get(one.fold),
  };
  for (const [name, calibrationOf] of Object.entries(calibrations)) {
    const { calibrationError, accuracy } = Tally.of(groups.map((group) => outcomeOf(group, calibrationOf(group))));
    console.log(`${name}: ECE ${calibrationError.toFixed(3)}, accuracy ${(100 * accuracy).toFixed(1)}`);
  }
  const others = groups.flatMap((group) => group.others);
  console.log(`${others.length} candidates are no contenders, and ${others.filter(Boolean).length} of them are right`);

  // Is a narrow lead less often right than a clear one?
  const picks = groups.flatMap(({ issue, contenders }) => {
    const [best] = contenders;
    const rival = contenders.find(({ hash }) => hash !== best?.hash);
    if (!best || !rival) return [];
    return {
      issue,
      isRight: best.resolved,
      isNarrow: probabilityOf(best.logOdds) - probabilityOf(rival.logOdds) < 0.05,
    };
  });
  const byIssue = [...new Set(picks.map(({ issue }) => issue))].map((issue) =>
    picks.filter((one) => one.issue === issue),
  );
  const rightAmong = (some: typeof picks, isNarrow: boolean) =>
    100 * mean(some.filter((one) => one.isNarrow === isNarrow).map(({ isRight }) => Number(isRight)));
  const drawn = resamples(byIssue.length).map((draw) => draw.flatMap((index) => byIssue[index]!));
  const difference = estimate(drawn.map((some) => rightAmong(some, false) - rightAmong(some, true)));
  console.log('first pick right: narrow', rightAmong(picks, true), 'clear', rightAmong(picks, false), difference);
}

void main();

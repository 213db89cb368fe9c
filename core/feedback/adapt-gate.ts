import {
  adaptedLogOdds,
  leadsOf,
  mean,
  type Adaptation,
  type Layer,
  type HeldBack,
} from '../evidence/verifier/adaptation';
import { probabilityOf } from '../support/odds';
import { preferencesOf, truthsOf, type Lesson } from './adapt-evidence';
import { fitCalibration, fitOrder, TUNING, type Tuning } from './adapt-fit';

export const FEWEST_ISSUES = 8;
const FOLDS = 5;

/** How a layer does on the lessons of one issue. */
type Measure = (lessons: readonly Lesson[], layer: Layer) => number;

/** Fits order, then calibration over the order that will be used. Each is kept only if it wins on held-back issues. */
export function learn(
  lessons: readonly Lesson[],
  tuning = TUNING,
): Pick<Adaptation, 'order' | 'calibration' | 'layer'> {
  const byIssue = new Map<string, Lesson[]>();
  for (const lesson of lessons) byIssue.set(lesson.issue, [...(byIssue.get(lesson.issue) ?? []), lesson]);
  const issues = [...byIssue.values()];
  const folds = Array.from({ length: FOLDS }, (_, fold) => {
    const seen = issues.filter((_, index) => index % FOLDS !== fold);
    return { seen, unseen: issues.filter((_, index) => index % FOLDS === fold), order: fitOrder(seen, tuning) };
  });
  const trials = (evidenceOf: (lesson: Lesson) => unknown[], measure: Measure, layers: Layer[]): [number, number][] =>
    folds.flatMap(({ unseen }, fold) =>
      unseen
        .filter((issue) => issue.some((lesson) => evidenceOf(lesson).length > 0))
        .map((issue): [number, number] => [measure(issue, {}), measure(issue, layers[fold] ?? {})]),
    );

  const orders = folds.map(({ order }) => ({ order }));
  const order = gate(trials(preferencesOf, agreement, orders), tuning.margin.order, 1);

  const layers = folds.map((fold): Layer => {
    const used = order.on ? fold.order : undefined;
    return { order: used, calibration: fitCalibration(fold.seen, used, tuning) };
  });
  const errors = trials(truthsOf, (issue, layer) => brierScore(issue, layer, tuning), layers);
  const calibration = gate(errors, tuning.margin.calibration, -1);
  // Someone who walks away from bad groups, and rejects none, would teach that everything is right.
  if (calibration.on && lessons.every((lesson) => truthsOf(lesson).every(({ right }) => right)))
    Object.assign(calibration, { on: false, oneSided: true });

  const weights = order.on ? fitOrder(issues, tuning) : undefined;
  const layer = { order: weights, calibration: calibration.on ? fitCalibration(issues, weights, tuning) : undefined };
  return { order, calibration, layer };
}

/**
 * Takes the shipped and the adapted figure of each issue. The total gain is set against what it would be by luck, if
 * each issue's gain were as likely to be a loss. So one or two issues cannot open the gate, however large their gain.
 */
function gate(figures: readonly [number, number][], margin: number, better: 1 | -1): HeldBack {
  const issues = figures.length;
  if (issues < FEWEST_ISSUES) return { issues, on: false };
  const gains = figures.map(([shipped, adapted]) => better * (adapted - shipped));
  return {
    issues,
    shipped: mean(figures.map(([shipped]) => shipped)),
    adapted: mean(figures.map(([, adapted]) => adapted)),
    on: mean(gains) * issues > margin * Math.hypot(...gains) + 1e-9,
  };
}

function agreement(lessons: readonly Lesson[], { order }: Layer): number {
  let [agreed, total] = [0, 0];
  for (const lesson of lessons) {
    const leads = leadsOf(lesson.candidates, order);
    for (const { better, worse, weight } of preferencesOf(lesson)) {
      agreed += (weight * (1 + Math.sign((leads[better] ?? 0) - (leads[worse] ?? 0)))) / 2;
      total += weight;
    }
  }
  return agreed / total;
}

function brierScore(lessons: readonly Lesson[], layer: Layer, { anyRight, usual }: Tuning): number {
  return mean(
    lessons.flatMap((lesson) => {
      const logOdds = adaptedLogOdds(lesson.candidates, layer, usual);
      const any = mean(logOdds) + anyRight * Math.log(logOdds.length);
      return truthsOf(lesson).map(
        ({ candidate, right }) =>
          (probabilityOf(candidate === undefined ? any : (logOdds[candidate] ?? 0)) - Number(right)) ** 2,
      );
    }),
  );
}

// Replays a repository's labels as a user's decisions, and measures the adapted ranking on its other issues.
import { Command } from 'commander';
import type { Lesson, Tried } from '../../core/feedback/adapt-evidence';
import { TUNING, type Tuning } from '../../core/feedback/adapt-fit';
import { learn } from '../../core/feedback/adapt-gate';
import { estimate, resamples, Tally, type Outcome } from '../../lab/eval/metrics';
import { adaptedLogOdds, logOddsOf, mean, type Layer, type Traits } from '../../core/evidence/verifier/adaptation';
import { SHIPPED_CALIBRATION } from '../../core/evidence/verifier/calibration';
import { inOrder } from '../../core/verdict/order';
import { NO_WORD } from '../../core/verdict/testimony';
import { scoredGroups, type ScoredGroup } from './scored-groups';

const options = new Command('tsx test/benchmarks/adapt.ts')
  .requiredOption('--data <path>', 'labelled groups')
  .requiredOption('--folds <dir>', 'holds fold-N.onnx, trained without fold N')
  .option('--cache <dir>', 'where scored groups are kept', 'build/scored')
  .option('--repo <names...>', 'replayed as one repository', ['django/django'])
  .option('--pool <name>', 'the groups to replay and measure on', 'strong-4')
  .option('--decisions <counts...>', 'the points of the curve', ['10', '50', '200'])
  .option('--seeds <n>', 'how often the issues are shuffled', Number, 5)
  .option('--makers', 'tell the layer which agent wrote each candidate')
  .option('--tuning <json>', 'constants to try in place of the shipped ones', '{}')
  .parse()
  .opts();

const PARTS = 8;
const tuning: Tuning = { ...TUNING, usual: SHIPPED_CALIBRATION, ...(JSON.parse(options.tuning) as Partial<Tuning>) };

type Group = { seen: Traits; ranked: ScoredGroup['candidates'][number] }[];
/** `suited` is absent where no candidate is right. */
type Measured = Outcome & { suited?: boolean };
type User = (group: Group) => Partial<Tried>[];

/** Reads from the top, takes the first right candidate, and rejects all if there is none. */
const chooses: User = (group) => {
  const right = group.map(({ ranked }) => ranked.resolved);
  const taken = right.indexOf(true);
  return right.map((_, index) => ({
    chosen: index === taken,
    opened: taken < 0 || index <= taken,
    rejected: taken < 0,
  }));
};
const tests: User = (group) =>
  chooses(group).map((decided, index) => {
    const passed = group[index]?.ranked.resolved ?? false;
    return { ...decided, tests: { passed, fixes: passed } };
  });

/** Opens them all, and takes the shortest right one. */
const likesShort: User = (group) => {
  const taken = shortestRight(group)[0];
  return group.map((one) => ({ chosen: one === taken, opened: true, rejected: !taken }));
};

function shortestRight(group: Group): Group {
  const right = group.filter(({ ranked }) => ranked.resolved);
  return right.filter(({ seen }) => right.every((other) => seen.lines <= other.seen.lines));
}

function generator(seed: number): () => number {
  let state = 1 + seed * 7919;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

function shuffled<T>(items: readonly T[], random: () => number): T[] {
  const keyed = items.map((item) => ({ item, key: random() }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}

function usable(group: Group): Group {
  return group.filter(({ ranked }) => ranked.status === 'ranked');
}

function lessonOf(issue: string, whole: Group, user: User): Lesson {
  const group = usable(whole);
  const decided = user(group);
  const undecided = { rejected: false, opened: false };
  // As in the records, what is decided of a candidate holds for those identical to it.
  const taken = group.find((_, index) => decided[index]?.chosen)?.seen.hash;
  return {
    issue,
    candidates: group.map(({ seen }, index) => ({
      ...seen,
      ...undecided,
      ...decided[index],
      chosen: seen.hash === taken,
    })),
  };
}

function outcomeOf(group: Group, layer: Layer): Measured {
  const ranked = usable(group);
  const logOdds = adaptedLogOdds(
    ranked.map(({ seen }) => seen),
    layer,
    tuning.usual,
  );
  const weighed = group.map((one) => {
    const { findings, contends } = one.ranked;
    const weight = {
      logOdds: logOdds[ranked.indexOf(one)],
      isOut: contends ? undefined : 'out',
      reports: { findings },
    };
    return { entry: one.ranked, weights: [weight] };
  });
  const ordered = inOrder(weighed, NO_WORD);
  const wanted = shortestRight(ranked).map((one) => one.ranked.id);
  return {
    suited: wanted.length ? wanted.includes(ordered[0]?.id ?? '') : undefined,
    resolved: ordered.map(({ id }) => !!group.find((one) => one.ranked.id === id)?.ranked.resolved),
    scores: ordered.map(({ rank }) => -rank),
    probabilities: ordered.map(({ probability }) => probability),
  };
}

function brierOf(outcomes: readonly Outcome[]): number {
  return mean(
    outcomes.flatMap(({ resolved, probabilities = [] }) =>
      probabilities.map((p, at) => (p - Number(resolved[at])) ** 2),
    ),
  );
}

/** Every issue is measured once, by a layer that was fitted on issues of the other parts. */
function replay(issues: Map<string, Group[]>, user: User, count: number, seed: number) {
  const random = generator(seed);
  const names = shuffled([...issues.keys()], random);
  const outcomes = new Map<string, Measured[]>();
  const layers = Array.from({ length: PARTS }, (_, part) => {
    const replayed = shuffled(
      names.filter((_, index) => index % PARTS !== part),
      random,
    );
    const lessons = Array.from({ length: count }, (_, index) => {
      // A repository with too few issues has them decided again, on another draw of their groups.
      const name = replayed[index % replayed.length] ?? '';
      return lessonOf(name, shuffled(issues.get(name) ?? [], random)[0] ?? [], user);
    });
    const { layer } = learn(lessons, tuning);
    for (const name of names.filter((_, index) => index % PARTS === part))
      outcomes.set(name, issues.get(name)?.map((group) => outcomeOf(group, layer)) ?? []);
    return layer;
  });
  return { layers, byIssue: [...issues.keys()].map((name) => outcomes.get(name) ?? []) };
}

async function main() {
  const issues = new Map<string, Group[]>();
  for (const repo of options.repo) {
    for (const { issue, candidates } of await scoredGroups(repo, options.pool, options)) {
      const group = candidates.map((ranked) => ({
        ranked,
        seen: {
          hash: ranked.hash,
          logOdds: logOddsOf(ranked.verifierProbability),
          quality: ranked.quality?.score,
          lines: ranked.files.reduce((sum, { added, removed }) => sum + added + removed, 0),
          maker: options.makers && ranked.system,
        },
      }));
      issues.set(issue, [...(issues.get(issue) ?? []), group]);
    }
  }
  const shipped = [...issues.values()].map((groups) => groups.map((group) => outcomeOf(group, {})));
  const draws = resamples(issues.size);
  const gapsOf = (runs: Outcome[][][]): number[] => {
    const tallies = shipped.map((_, issue) => Tally.of(runs.flatMap((run) => run[issue] ?? [])));
    return draws.map((draw) => Tally.sum(draw.flatMap((index) => tallies[index] ?? [])).gapClosed);
  };
  const shippedGaps = gapsOf([shipped]);
  const percent = (share: number): string => (100 * share).toFixed(1);
  const row = (name: string, count: string, runs: Measured[][][], layers: Layer[]): void => {
    const tallies = runs.map((run) => Tally.of(run.flat()));
    const gain = estimate(gapsOf(runs).map((gap, index) => gap - (shippedGaps[index] ?? NaN)));
    const opened = (part: keyof Layer): string => `${layers.filter((layer) => layer[part]).length} of ${layers.length}`;
    const cells = [
      percent(mean(tallies.map(({ gapClosed }) => gapClosed))),
      layers.length ? `${percent(gain.value)} (${percent(gain.low)} to ${percent(gain.high)})` : '',
      percent(mean(tallies.map(({ accuracy }) => accuracy))),
      mean(tallies.map(({ calibrationError }) => calibrationError)).toFixed(3),
      brierOf(runs.flat(2)).toFixed(3),
      percent(mean(runs.flat(2).flatMap(({ suited }) => (suited === undefined ? [] : Number(suited))))),
      ...(layers.length ? [opened('order'), opened('calibration')] : ['', '']),
    ];
    console.log(`| ${[name, count, ...cells].join(' | ')} |`);
  };

  console.log(
    `${options.repo.join(', ')}, ${options.pool}: ${shipped.flat().length} groups of ${issues.size} issues\n`,
  );
  console.log(
    '| User | Decisions | Gap closed | Gain | Accuracy | ECE | Brier | Shortest right first | Order on | Calibration on |',
  );
  console.log('|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|');
  row('Shipped', '', [shipped], []);
  for (const [name, user] of Object.entries({ Chooses: chooses, Tests: tests, 'Likes short': likesShort })) {
    for (const count of options.decisions) {
      const runs = Array.from({ length: options.seeds }, (_, seed) => replay(issues, user, Number(count), seed));
      row(
        name,
        count,
        runs.map(({ byIssue }) => byIssue),
        runs.flatMap(({ layers }) => layers),
      );
    }
  }
}

void main();

// Where Gagar, graded by the review rules, moves credit in real groups.
// npx tsx test/benchmarks/gagar.ts DATA [REPOS]
import { readLabelledData } from '../../lab/data/labelled-data';
import { Lab } from '../../lab/lab';
import { estimate, resamples } from '../../lab/eval/metrics';
import type { GradedGroup } from '../../lab/rewards/graded-group';
import { centred, sum } from '../../lab/rewards/numbers';
import { countLines } from '../../core/patch/model';
import { tryReadPatch } from '../../core/patch/read';
import '../support/environment';

interface Pass {
  credit: number;
  moved: number;
  tier: number;
  rules: string[];
  lines: number;
}

const percent = (part: number, whole: number) => `${((100 * part) / whole).toFixed(1)}%`;
const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];
const lost = (passes: Pass[]) => sum(passes.map(({ moved }) => Math.max(0, -moved)));
const gained = (passes: Pass[]) => sum(passes.map(({ moved }) => Math.max(0, moved)));
const credit = (passes: Pass[]) => sum(passes.map((pass) => pass.credit));

async function main() {
  const [data = '', repos] = process.argv.slice(2);
  const lab = new Lab({ device: 'cpu' });
  const [withRepositories, onText] = [await lab.rewards({ repos }), await lab.rewards()];
  const counts = { groups: 0, kept: 0, ungraded: 0, withRepository: 0, rivals: 0, moving: 0 };
  const byIssue: Pass[][] = [];
  for (const issue of await readLabelledData(data)) {
    const [group] = issue.groups.filter(({ pool }) => pool === 'any-8');
    if (!group) continue;
    const members = group.members.map((at) => issue.candidates[at]!);
    const rewards = members.map(({ resolved }) => Number(resolved));
    counts.groups++;
    if (!(await onText.call('gagar.keep', { rewards }))) continue;
    const params = { task: issue, patches: members.map(({ patch }) => patch), rewards };
    const placed = repos && (await withRepositories.call('gagar.group', params).catch(() => undefined));
    const { advantages, grades, note } = (placed || (await onText.call('gagar.group', params))) as GradedGroup;
    const plain = centred(rewards);
    const passes = grades.flatMap((grade, at) => {
      const files = tryReadPatch(members[at]!.patch)?.files ?? [];
      const lines = countLines(files, '+') + countLines(files, '-');
      return grade && !note ? { ...grade, lines, credit: plain[at]!, moved: advantages[at]! - plain[at]! } : [];
    });
    byIssue.push(passes);
    counts.kept++;
    counts.ungraded += Number(!!note);
    counts.withRepository += Number(!!placed);
    counts.rivals += Number(passes.length > 1);
    counts.moving += Number(gained(passes) > 1e-9);
  }
  await lab.close();

  const all = byIssue.flat();
  const share = estimate(
    resamples(byIssue.length)
      .map((draw) => draw.flatMap((at) => byIssue[at]!))
      .map((passes) => lost(passes) / credit(passes)),
  );
  console.log(counts, `\n${all.length} passes. Share of their credit that moves:`, share);
  const kinds: [string, (pass: Pass) => boolean][] = [
    ['no warning', ({ rules }) => rules.length === 0],
    ...[1, 2, 3].map((tier): (typeof kinds)[number] => [
      `tier ${tier}, warned`,
      (pass) => pass.tier === tier && pass.rules.length > 0,
    ]),
    ...[...new Set(all.flatMap(({ rules }) => rules))].map((rule): (typeof kinds)[number] => [
      rule,
      ({ rules }) => rules.includes(rule),
    ]),
  ];
  console.table(
    kinds.map(([kind, is]) => {
      const own = all.filter(is);
      const change = percent(gained(own) - lost(own), credit(own));
      return {
        kind,
        passes: own.length,
        ofLost: percent(lost(own), lost(all)),
        ofGained: percent(gained(own), gained(all)),
        change,
      };
    }),
  );
  const linesOf = (sign: number) => median(all.filter(({ moved }) => sign * moved > 1e-9).map(({ lines }) => lines));
  console.log(`Median changed lines: ${linesOf(-1)} in those that lose, ${linesOf(1)} in those that gain.`);
}

void main();

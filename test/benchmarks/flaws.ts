// Whether a flaw ever helps: each real group is ranked with a flawed twin of one of its candidates.
import { Command } from 'commander';
import { Engine } from '../../core/engine';
import { readLabelledData } from '../../lab/data/labelled-data';

const flags = new Command('tsx test/benchmarks/flaws.ts')
  .requiredOption('--data <path>')
  .option('--every <n>', 'take every nth issue', Number, 5)
  .parse()
  .opts();

const SCRATCH =
  'diff --git a/reproduce_it.py b/reproduce_it.py\nnew file mode 100644\n--- /dev/null\n+++ b/reproduce_it.py\n@@ -0,0 +1 @@\n+print(1)\n';

/** Before the first `return` that the patch adds to Python source. */
function withPrint(patch: string): string | undefined {
  const lines = patch.split('\n');
  const before = (at: number, start: string) => lines.findLastIndex((line, own) => own < at && line.startsWith(start));
  const isSource = (at: number) => /^\+\+\+ b\/(?!.*test)\w+\/.*\.py$/.test(lines[before(at, '+++ ')] ?? '');
  const at = lines.findIndex((line, own) => /^\+ +return\b/.test(line) && isSource(own));
  if (at === -1) return undefined;
  const header = before(at, '@@ ');
  lines[header] = lines[header].replace(/(\+\d+),(\d+)/, (_, start, count) => `${start},${Number(count) + 1}`);
  return lines.toSpliced(at, 0, lines[at].replace(/return.*/, 'print("DEBUG here")')).join('\n');
}

const FLAWS = { print: withPrint, scratch: (patch: string) => `${patch.replace(/\n?$/, '\n')}${SCRATCH}` };

async function main(engine: Engine) {
  const ranker = await engine.batchRanker();
  const counts = Object.fromEntries(Object.keys(FLAWS).map((flaw) => [flaw, { twins: 0, ahead: 0, level: 0 }]));
  const issues = (await readLabelledData(flags.data)).filter(({ groups }, at) => at % flags.every === 0 && groups[0]);
  for (const issue of issues) {
    const patches = issue.groups[0].members.map((member) => issue.candidates[member].patch);
    for (const [flaw, add] of Object.entries(FLAWS)) {
      const own = patches.findIndex(add);
      if (own === -1) continue;
      const candidates = [...patches, add(patches[own])].map((patch, id) => ({ id, patch }));
      const ranking = await ranker.rank({ ...issue, candidates }, issue.id);
      const [clean, twin] = [own, patches.length].map((id) =>
        ranking.candidates.find((one) => String(one.id) === String(id))!,
      );
      if (!clean.contends) continue;
      counts[flaw].twins++;
      counts[flaw].level += Number(twin.rank === clean.rank);
      counts[flaw].ahead += Number(twin.rank < clean.rank);
      if (twin.rank < clean.rank) console.log(`${issue.id}: the twin with the ${flaw} is ahead`);
    }
  }
  console.table(counts);
}

const engine = new Engine();
void main(engine).finally(() => engine.close());

// How fast `patchjury rewards` scores rollouts that need no tests or language model, over its real pipes.
// npx tsx test/benchmarks/rewards.ts DATA
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { readLabelledData } from '../../lab/data/labelled-data';
import { tryReadPatch } from '../../core/patch/read';
import '../support/environment';
import { CLI } from '../support/folder';

const GROUPS = 1000;

interface Group {
  id: string;
  issue?: string | null;
  rollouts: { patch: string; resolved: boolean }[];
}

function filesOf(patch: string) {
  return tryReadPatch(patch)?.files.map(({ path }) => ({ file: path, function_name: 'run' })) ?? [];
}

/** About as many as a tokenizer makes of code. */
function offsetsOf(text: string) {
  const { length } = Array.from(text);
  return Array.from({ length: Math.ceil(length / 4) }, (_, at) => [at * 4, Math.min(length, at * 4 + 4)]);
}

const rewardsOf = ({ rollouts }: Group) => rollouts.map(({ resolved }) => Number(resolved));
const patchesOf = ({ id, issue, rollouts }: Group) => ({
  task: { id, issue },
  patches: rollouts.map(({ patch }) => patch),
});
const REQUESTS: Record<string, (group: Group) => object[]> = {
  gagar: (group) => [
    { rewards: rewardsOf(group), factors: rewardsOf(group).map((reward, at) => (reward ? 1 - at / 10 : null)) },
  ],
  gdpo: (group) => [{ groups: [rewardsOf(group).map((reward, at) => [reward, at / 8, 1])] }],
  r4p: ({ issue, rollouts }) =>
    rollouts.map(({ resolved }) => ({ completion: `${issue} \\boxed{1, 3}`, labels: [resolved, true, false, true] })),
  codescout: ({ rollouts }) =>
    rollouts.map(({ patch }) => ({ predicted: filesOf(patch), gold: filesOf(rollouts[0]!.patch) })),
  verify: (group) => [patchesOf(group)],
  'gagar.group': (group) => [{ ...patchesOf(group), rewards: rewardsOf(group) }],
  'boostapr.tokens': ({ rollouts }) =>
    // A reply of 2,048 tokens holds no more.
    rollouts
      .map(({ patch }) => patch.slice(0, 8192).toWellFormed())
      .map((completion) => ({ completion, offsets: offsetsOf(completion) })),
};

async function main() {
  const all = (await readLabelledData(process.argv[2] ?? '')).flatMap(({ id, issue, candidates, groups }) =>
    groups
      .filter(({ pool }) => pool === 'any-8')
      .map(({ members }) => ({ id, issue, rollouts: members.map((at) => candidates[at]!) })),
  );
  const groups = Array.from({ length: GROUPS }, (_, index) => all[Math.floor((index * all.length) / GROUPS)]!);

  for (const [method, requestsOf] of Object.entries(REQUESTS)) {
    const lines = groups.flatMap(requestsOf).map((params, id) => `${JSON.stringify({ id, method, params })}\n`);
    const child = spawn(process.execPath, [CLI, 'rewards', '--device', 'cpu'], { stdio: ['pipe', 'pipe', 'inherit'] });
    const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    child.stdin.write(lines[0]);
    await answers.next();
    const [input, started] = [Buffer.from(lines.join('')), performance.now()];
    child.stdin.end(input);
    let errors = 0;
    for await (const line of answers) errors += Number(!/^\{"id":\d+,"result"/.test(line));
    const rate = (GROUPS * 8) / ((performance.now() - started) / 1000);
    console.log(`${method}: ${Math.round(rate)} rollouts a second, ${errors} errors`);
  }
}

void main();

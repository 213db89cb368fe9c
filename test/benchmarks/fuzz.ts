// Looks for input that a parser takes quadratic time over: each short piece of each sample is repeated in its place.
import { Command } from 'commander';
import { openReaders, SAMPLES, type Parser } from '../support/fuzz';

const { only, size } = new Command()
  .option('--only <parsers>', 'names, with commas', Object.keys(SAMPLES).join())
  .option('--size <characters>', 'of the smaller input', '20000')
  .parse()
  .opts();
const GROWTH = 4;
// Linear work grows fourfold, and quadratic work sixteenfold. Shorter times are mostly noise.
const SUSPECT = { growth: 9, firstMs: 8, secondMs: 150 };

function* piecesOf(sample: string) {
  const seen = new Set<string>();
  const tokens = [...sample.matchAll(/\w+|[^\w]/g)];
  const lines = [...sample.matchAll(/.*\n/g)];
  const runs = [1, 2].flatMap((count) => tokens.map((_, at) => tokens.slice(at, at + count)));
  for (const run of [...runs, ...[1, 2].flatMap((count) => lines.map((_, at) => lines.slice(at, at + count)))]) {
    const [start, piece] = [run[0].index, run.map(([text]) => text).join('')];
    const key = `${sample.lastIndexOf('\n', start - 1)} ${piece.replace(/^[a-z]+$/i, 'word')}`;
    if (!seen.has(key)) yield { start, piece };
    seen.add(key);
  }
  yield { start: 0, piece: sample };
}

async function main() {
  const { read, close } = await openReaders();
  for (const parser of only.split(',') as Parser[]) {
    let [inputs, slow] = [0, 0];
    for (const sample of SAMPLES[parser]) {
      for (const { start, piece } of piecesOf(sample)) {
        const time = async (length: number) => {
          const text = sample.slice(0, start) + piece.repeat(length / piece.length) + sample.slice(start);
          const begun = performance.now();
          await read(parser, text).catch((error) => console.log(`${parser} crashed on ${where}: ${error}`));
          return performance.now() - begun;
        };
        const where = `${JSON.stringify(piece.slice(0, 60))} after ${JSON.stringify(sample.slice(0, start).slice(-25))}`;
        inputs++;
        const first = await time(Number(size));
        if (first < SUSPECT.firstMs) continue;
        const second = await time(GROWTH * Number(size));
        if (second < SUSPECT.secondMs || second < SUSPECT.growth * Math.max(first, await time(Number(size)))) continue;
        slow++;
        console.log(`  ${parser}: ${first.toFixed(0)} ms, then ${second.toFixed(0)} ms, on ${where}`);
      }
    }
    console.log(`${parser}: ${slow} of ${inputs} inputs grew faster than their size`);
    if (slow) process.exitCode = 1;
  }
  await close();
}

void main();

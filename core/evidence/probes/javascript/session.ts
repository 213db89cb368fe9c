import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Dialogue } from '../../../checkout/dialogue';
import { quoted } from '../../../checkout/processes';
import { hasNode } from '../../../checkout/sandbox/toolchains';
import { assetPath } from '../../../support/assets';
import type { Session, Subject } from '../language';
import { Supervised } from './supervised';
import { withReachMarks } from './reach';
import { MARKED_FILES, type Job } from './runner/protocol';
import { stepOf } from './steps';
import { isScriptFile } from './syntax';

export function openSession(subject: Subject): Session {
  const runner = new Supervised('node', () => start(subject));
  return {
    run: (scripts, limits) =>
      runner.run(scripts, limits, (some) => ({
        jobs: some.map(({ setup, statements }): Job => ({
          steps: [...setup, ...statements].map(stepOf),
          setup: setup.length,
        })),
      })),
    close: () => runner.close(),
  };
}

async function start({ checkout, watched }: Subject): Promise<Dialogue> {
  const marked: Record<string, [original: string, marked: string]> = {};
  for (const [path, lines] of watched) {
    const text = isScriptFile(path) ? (await checkout.read(path))?.toString() : undefined;
    const withMarks = text && withReachMarks(path, text, lines);
    if (text && withMarks) marked[path] = [text, withMarks];
  }
  const folder = await checkout.provide('javascript', {
    'supervisor.cjs': await readFile(assetPath('dist', 'probes', 'supervisor.js')),
    'child.cjs': await readFile(assetPath('dist', 'probes', 'child.js')),
    [MARKED_FILES]: JSON.stringify(marked),
  });
  return checkout.converse(nodeCommand(quoted(join(folder, 'supervisor.cjs'))));
}

/** The project's own Node comes first: a wrapper or a setup command may bring one that this machine lacks. */
function nodeCommand(script: string): string {
  if (hasNode(process.env)) return `node ${script}`;
  const own = `${quoted(process.execPath)} ${script}`;
  if (process.platform === 'win32') return `set ELECTRON_RUN_AS_NODE=1&& ${own}`;
  return `if command -v node >/dev/null; then node ${script}; else ELECTRON_RUN_AS_NODE=1 ${own}; fi`;
}

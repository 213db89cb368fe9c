import { abridged, type ProbeOptions } from '../../core';
import { candidateFields, sourcesOf } from './candidates';
import { z } from './mcp-sdk';
import { base, clipped, repo, tool, type Tool } from './tool';

const MOST_ROWS = 50;

export const probeFile = z.strictObject({
  name: z
    .string()
    .describe('Such as probe.py. Its ending gives the language: Python, JavaScript, TypeScript, Go or sh.'),
  text: z
    .string()
    .describe('Statements to observe, as in a REPL, without assertions. It runs at the top of the project.'),
});

const input = z.strictObject({ file: probeFile, ...candidateFields, repo, base });
const output = z.object({
  rowCount: z.int(),
  rows: z
    .array(
      z.object({
        code: z.string(),
        base: z.string(),
        outcomes: z.record(z.string(), z.string()).describe('By id. Long ones are cut around their difference.'),
        unstable: z.boolean().optional().describe('It changes from one run to the next.'),
      }),
    )
    .describe(`At most ${MOST_ROWS}. A statement with nothing to see, such as an import, has none.`),
});

/** `running` holds the user's choices of how code may run, which no call can change. */
export const probeTool = (running: ProbeOptions): Tool<z.infer<typeof input>, z.infer<typeof output>> =>
  tool({
    name: 'probe',
    title: 'Run a script on each candidate',
    description:
      'Run a short script on the unpatched code and on each candidate, in throwaway copies, and see what every statement does on each. ' +
      'Call it to try the inputs on which you suspect that the candidates differ. It changes no file of the project.',
    input,
    output,
    async run({ file, base, ...given }, visit) {
      const candidates = await sourcesOf(given, visit);
      const rows = await visit.jury.probe({ ...running, file, candidates, base }, visit.control);
      const shown = rows.slice(0, MOST_ROWS).map(({ code, base: before, outcomes, unstable }) => {
        const [short = '', ...others] = abridged([before, ...Object.values(outcomes)]);
        const byId = Object.keys(outcomes).map((id, at) => [id, others[at] ?? ''] as const);
        return { code: clipped(code), base: short, outcomes: Object.fromEntries(byId), unstable };
      });
      return { rowCount: rows.length, rows: shown };
    },
  });

import type { Location, RankedFile } from '../../core';
import { z } from './mcp-sdk';
import { clipped, repo, rounded, some, tool } from './tool';

const place = z.object({
  file: z.string().describe('From the top of the repository.'),
  probability: z.number().describe('That the fix changes it.'),
  why: z.string(),
});

const nameOf = ({ class_name, function_name }: Location): string =>
  [class_name, function_name].filter(Boolean).join('.');

function placeOf({ file, probability, reasons }: RankedFile): z.infer<typeof place> {
  return { file, probability: rounded(probability), why: clipped(reasons.slice(0, 2).join('; ')) };
}

export const locateTool = tool({
  name: 'locate',
  title: 'Locate an issue',
  description:
    'Find the files and functions that a bug report or feature request most likely needs changed, best first, each with a probability and a reason. ' +
    'Call it before searching an unfamiliar repository by hand, then read the top few places to confirm. ' +
    'It reads the working tree, uncommitted files included. The first call on a large repository builds an index and takes longer.',
  input: z.strictObject({
    issue: z
      .string()
      .min(1)
      .describe('The whole text of the issue, not keywords. Keep its stack traces, error messages and names.'),
    limit: z.int().min(1).max(50).default(10).describe('The most files, and the most functions, to return.'),
    repo,
    base: z.string().optional().describe('A git revision to look in, in place of the working tree.'),
  }),
  output: z.object({
    files: z.array(place),
    functions: z.array(place.extend({ name: z.string(), line: z.int(), endLine: z.int() })),
    notes: z.array(z.string()).optional(),
  }),
  async run({ issue, limit, base }, { jury, control }) {
    const { files, locations, notes } = await jury.locate({ issue, base }, control);
    return {
      files: files.slice(0, limit).map(placeOf),
      functions: locations
        .slice(0, limit)
        .map((one) => ({ name: nameOf(one), line: one.line, endLine: one.end_line, ...placeOf(one) })),
      notes: some(notes.map(clipped)),
    };
  },
});

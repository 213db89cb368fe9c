import { posix } from 'node:path';
import * as z from 'zod/mini';
import { defineTool, type Step, type Tool } from '../../llm/episode';
import { roomFor } from '../../llm/template';
import { safePath } from '../../patch/safe-path';
import { InputError } from '../../support/errors';
import { listOf } from '../../support/text';
import type { Draft } from './draft';
import { edit } from './edit';
import { excerptOf, excerptText } from './excerpt';
import { NOTHING_EDITED, TOOL_HELP } from './prompts';
import { search, searchPattern } from './search';

/** What an episode of the generator ends with. The edits are in its draft. */
export interface Submission {
  diagnosis: string;
  noChangeNeeded?: true;
}

const MOST_ENTRIES = 100;
const flag = z.nullish(z.boolean());
const lineNumber = z.optional(z.nullable(z.coerce.number()));

/** Mini-SE's tools, and two for whole files. None runs anything. */
export function toolsFor(draft: Draft, contextTokens: number | undefined): Tool<Submission>[] {
  // The most characters of code in one answer.
  const room = Math.min(12_000, roomFor(0.12, contextTokens));
  return [
    defineTool(
      'search',
      TOOL_HELP.search,
      z.object({ query: z.string(), regex: flag, path: z.nullish(z.string()), page: lineNumber }),
      async ({ query, regex, path, page }, { signal }) => {
        const scope = { path: path ?? '', page: Math.max(1, Math.floor(page ?? 1)), signal };
        return { output: await (regex ? searchPattern(draft, query, scope) : search(draft, query, room, scope)) };
      },
    ),
    defineTool(
      'view',
      TOOL_HELP.view,
      z.object({ path: z.string(), start_line: lineNumber, end_line: lineNumber }),
      async ({ path, start_line, end_line }) => ({
        output: await view(draft, path, start_line ?? 1, end_line ?? 0, room),
      }),
    ),
    defineTool(
      'edit',
      TOOL_HELP.edit,
      z.object({ path: z.string(), old_str: z.optional(z.nullable(z.string())), new_str: z.string() }),
      async ({ path, old_str, new_str }) => ({ output: await edit(draft, pathFrom(path), old_str ?? '', new_str) }),
    ),
    defineTool('delete', TOOL_HELP.delete, z.object({ path: z.string() }), async ({ path: given }) => {
      const path = pathFrom(given);
      if ((await draft.open(path)) === undefined) throw await draft.missing(path);
      await draft.write(new Map([[path, undefined]]));
      return { output: `Deleted ${path}.` };
    }),
    defineTool('rename', TOOL_HELP.rename, z.object({ path: z.string(), new_path: z.string() }), async (input) => {
      await draft.rename(pathFrom(input.path), pathFrom(input.new_path));
      return { output: 'Renamed. Now change what imports it.' };
    }),
    defineTool(
      'submit',
      TOOL_HELP.submit,
      z.object({ diagnosis: z.optional(z.string()), no_change_needed: flag }),
      ({ diagnosis = '', no_change_needed }): Step<Submission> => {
        if (draft.isEdited) return { result: { diagnosis } };
        return no_change_needed ? { result: { diagnosis, noChangeNeeded: true } } : { output: NOTHING_EDITED };
      },
    ),
  ];
}

/** Models make up a home folder for the repository, and repeat it unless they hear what is wanted. */
function pathFrom(given: string): string {
  if (!posix.isAbsolute(given)) return safePath(given);
  throw new InputError(`the path "${given}" is absolute. Give it from the top of the repository, as search shows it.`);
}

async function view(draft: Draft, given: string, start: number, end: number, room: number): Promise<string> {
  const path = /^\.?\/?$/.test(given) ? '' : pathFrom(given);
  const prefix = path && `${path}/`;
  const below = (await draft.paths()).filter((one) => one.startsWith(prefix));
  if (below.length > 0 || path === '') {
    const names = new Set(below.map((one) => one.slice(prefix.length).replace(/\/.*/s, '/')));
    return `${path || 'The repository'} holds ${listOf([...names], MOST_ENTRIES) || 'nothing'}`;
  }
  const text = await draft.open(path);
  if (text === undefined) throw await draft.missing(path);
  const [first, count] = [Math.max(1, Math.floor(start)), text.replace(/\n$/, '').split('\n').length];
  if (first > count) throw new InputError(`${path} ends at line ${count}.`);
  return excerptText(excerptOf(path, text, first, end >= first ? end : count, room));
}

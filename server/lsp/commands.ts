import { Range, TextDocumentEdit, TextEdit } from 'vscode-languageserver';
import * as z from 'zod/mini';
import { InputError, type Control } from '../../core';
import type { Commands } from '../protocol';
import type { Session } from './session';

const folder = z.string();
const span = { line: z.int().check(z.positive()), endLine: z.int().check(z.positive()) };
const fix = z.union([
  z.object({ kind: z.literal('drop-file') }),
  z.object({ kind: z.literal('drop-hunk') }),
  z.object({ kind: z.literal('drop-lines'), ...span }),
]);
const revision = z.union([
  z.literal('clutter'),
  z.object({ cuts: z.array(z.object({ file: z.string(), fix, ...span })) }),
  z.object({ file: z.string(), text: z.string() }),
]);

type Handler = (session: Session, argument: unknown, control: Control) => Promise<unknown>;

/** Arguments come back from the client, or are typed by hand in another editor, so each is checked. */
function handler<Name extends keyof Commands>(
  name: Name,
  schema: z.ZodMiniType<Commands[Name]>,
  run: (session: Session, argument: Commands[Name], control: Control) => Promise<unknown>,
): [Name, Handler] {
  return [
    name,
    (session, argument, control) => {
      const parsed = schema.safeParse(argument ?? {});
      if (!parsed.success) throw new InputError(`The argument of ${name} is not of the right shape.`);
      return run(session, parsed.data, control);
    },
  ];
}

export const COMMANDS = new Map<string, Handler>([
  handler(
    'patchjury.server.revise',
    z.object({ folder, id: z.string(), hash: z.string(), title: z.string(), revision }),
    (session, request, control) =>
      session.changeCase(request.folder, (jury) => jury.editCase({ revise: request }, control)),
  ),
  handler('patchjury.server.revert', z.object({ folder, ids: z.array(z.string()) }), (session, request, control) =>
    session.changeCase(request.folder, (jury) => jury.editCase({ revert: request.ids }, control)),
  ),
  handler('patchjury.server.dismiss', z.object({ folder, fingerprint: z.string() }), dismiss),
  handler('patchjury.server.restoreDismissed', z.object({ folder: z.optional(folder) }), dismiss),
  handler(
    'patchjury.server.deleteLines',
    z.object({ uri: z.string(), version: z.int(), lines: z.array(z.object(span)) }),
    deleteLines,
  ),
  handler('patchjury.server.reviewChanges', z.object({ on: z.optional(z.boolean()) }), (session, { on }, control) =>
    session.review.turn(on, control),
  ),
]);

/** Without a fingerprint, it restores every dismissed finding. */
async function dismiss(
  session: Session,
  given: { folder?: string; fingerprint?: string },
  control: Control,
): Promise<void> {
  for (const one of given.folder === undefined ? session.folders() : [given.folder])
    await session.changeCase(one, (jury) => jury.dismiss(given.fingerprint ?? null, control));
  await session.review.now();
}

async function deleteLines(
  { connection, documents, client }: Session,
  { uri, version, lines }: Commands['patchjury.server.deleteLines'],
): Promise<void> {
  const document = documents.get(uri);
  if (document?.version !== version) throw new InputError('The file has changed since this was offered.');
  // Findings may share lines, and edits may not.
  const edits = Array.from({ length: document.lineCount }, (_, index) => index)
    .filter((index) => lines.some(({ line, endLine }) => line <= index + 1 && index < endLine))
    .map((index) => TextEdit.del(Range.create(index, 0, index + 1, 0)));
  const edit = client.workspace?.workspaceEdit?.documentChanges
    ? { documentChanges: [TextDocumentEdit.create({ uri, version }, edits)] }
    : { changes: { [uri]: edits } };
  const { applied, failureReason } = await connection.workspace.applyEdit({ label: 'Drop lines', edit });
  if (!applied) throw new InputError(failureReason ?? 'The editor did not make the edit.');
}

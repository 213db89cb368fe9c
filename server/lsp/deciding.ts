import { rm, writeFile } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import * as z from 'zod/mini';
import { CRITERIA, EXPORT_FORMATS, InputError, messageOf, renamePatiently, SPLITS } from '../../core';
import { decisionWords, survivalText } from '../cli/render/feedback-text';
import * as protocol from '../protocol';
import type { Handle } from './requests';

const MOST_LISTED = 100;
const criterion = z.optional(z.enum(CRITERIA));
const verdict = z.union([
  z.object({ kind: z.literal('choose'), id: z.string() }),
  z.object({ kind: z.literal('reject'), ids: z.array(z.string()), criterion }),
  z.object({ kind: z.literal('reject-all'), criterion }),
]);
const exportRequest = z.object({
  file: z.string().check(z.refine(isAbsolute)),
  format: z.enum(EXPORT_FORMATS),
  heldOut: z.optional(z.number()),
  split: z.optional(z.enum(SPLITS)),
});

/** The requests that record decisions, look after the record, and learn from it. */
export function serveDecisions(handle: Handle): void {
  handle(protocol.DecideRequest, ({ openCase }, params) => {
    const { data } = verdict.safeParse(params.verdict);
    if (!data) throw new InputError(`A decision is a choice, or a rejection for one of ${CRITERIA.join(', ')}.`);
    const decider = openCase.decider();
    if (data.kind === 'choose') return decider.choose(data.id);
    return data.kind === 'reject' ? decider.reject(data.ids, data.criterion) : decider.rejectAll(data.criterion);
  });
  handle(protocol.OpenedRequest, ({ openCase }, { id }) => openCase.decider().markOpened(id));
  handle(protocol.StandingRequest, async ({ workspace: { feedback, repository }, openCase }) => {
    const merges = await feedback.noticeMerges();
    const outcomes = await openCase.decider().outcomes();
    const notice = outcomes.length > 0 ? await feedback.takeNotice() : undefined;
    return { isRecording: await feedback.isOn(), merges, outcomes, notice, gitDirectory: repository?.commonDirectory };
  });
  handle(protocol.DecisionsRequest, async ({ workspace }) => {
    const { decisions, ...rest } = await workspace.feedback.view({ limit: MOST_LISTED });
    const listed = decisions.map((decision) => {
      const { id, time, kind, title, isWithdrawn, survival } = decision;
      const words = decisionWords(decision);
      return { id, time, kind, title, isWithdrawn, words, survival: survival && survivalText(survival) };
    });
    return { ...rest, decisions: listed };
  });
  handle(protocol.RecordingRequest, async ({ workspace }, { on }) => {
    if (typeof on !== 'boolean') throw new InputError('The request must say whether recording is on.');
    await workspace.feedback.turn(on);
  });
  handle(protocol.WithdrawRequest, ({ workspace }, { id }) => workspace.feedback.withdraw(id));
  handle(protocol.DeleteDecisionsRequest, ({ workspace }) => workspace.feedback.deleteAll());
  handle(protocol.ExportRequest, async ({ workspace, control }, params) => {
    const { data } = exportRequest.safeParse(params);
    if (!data) throw new InputError(`An export needs an absolute path, and one of ${EXPORT_FORMATS.join(', ')}.`);
    const { file, ...request } = data;
    const { rows, notes } = await workspace.feedback.export(request, control);
    if (rows.length > 0) await writeRows(file, rows);
    return { rows: rows.length, notes };
  });
  handle(protocol.AdaptRequest, async ({ workspace }) => (await workspace.adapter()).fit());
  handle(protocol.ResetAdaptationRequest, async ({ workspace }) => (await workspace.adapter()).reset());
}

/** Row by row, since an export may be longer than a string can be. A failure leaves an earlier file as it was. */
async function writeRows(file: string, rows: readonly unknown[]): Promise<void> {
  function* lines(): Generator<string> {
    for (const row of rows) yield `${JSON.stringify(row)}\n`;
  }
  const draft = `${file}.${process.pid}.tmp`;
  try {
    await writeFile(draft, lines());
    await renamePatiently(draft, file);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => undefined);
    throw new InputError(`${file} could not be written: ${messageOf(error)}`);
  }
}

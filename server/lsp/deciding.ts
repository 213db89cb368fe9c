import { isAbsolute } from 'node:path';
import * as z from 'zod/mini';
import { CRITERIA, EXPORT_FORMATS, InputError, SPLITS } from '../../core';
import { authorFacts, decisionWords, survivalText } from '../cli/render/feedback-text';
import * as protocol from '../protocol';
import type { Handle } from './requests';

const MOST_LISTED = 100;
const criterion = z.optional(z.enum(CRITERIA));
const verdict = z.union([
  z.object({ kind: z.enum(['choose', 'also-right']), id: z.string() }),
  z.object({ kind: z.literal('reject'), ids: z.array(z.string()), criterion }),
  z.object({ kind: z.literal('reject-all'), criterion }),
]);
const exportRequest = z.object({
  file: z.string().check(z.refine(isAbsolute)),
  format: z.enum(EXPORT_FORMATS),
  anonymous: z.optional(z.boolean()),
  heldOut: z.optional(z.number()),
  split: z.optional(z.enum(SPLITS)),
});

/** The requests that record decisions, look after the record, and learn from it. */
export function serveDecisions(handle: Handle): void {
  handle(protocol.DecideRequest, ({ jury }, params) => {
    const { data } = verdict.safeParse(params.verdict);
    if (!data) throw new InputError(`A decision is a choice, or a rejection for one of ${CRITERIA.join(', ')}.`);
    return jury.decide(data, { inCase: true });
  });
  handle(protocol.OpenedRequest, ({ jury }, { id }) => jury.editCase({ opened: id }));
  handle(protocol.StandingRequest, ({ jury }) => jury.list('outcomes'));
  handle(protocol.DecisionsRequest, async ({ jury }) => {
    const { decisions, ...rest } = await jury.decisions(MOST_LISTED);
    const listed = decisions.map((decision) => {
      const { id, time, kind, title, isWithdrawn, survival } = decision;
      const words = decisionWords(decision);
      return { id, time, kind, title, isWithdrawn, words, survival: survival && survivalText(survival) };
    });
    return { ...rest, decisions: listed };
  });
  handle(protocol.AuthorsRequest, async ({ jury }) =>
    (await jury.list('authors')).map((record) => ({ author: record.author, facts: authorFacts(record) })),
  );
  handle(protocol.RecordingRequest, async ({ jury }, { on }) => {
    if (typeof on !== 'boolean') throw new InputError('The request must say whether recording is on.');
    await jury.editDecisions({ recording: on });
  });
  handle(protocol.WithdrawRequest, async ({ jury }, { id }) => {
    await jury.editDecisions({ withdraw: id });
  });
  handle(protocol.DeleteDecisionsRequest, ({ jury }) => jury.editDecisions({ deleteAll: true }));
  handle(protocol.ExportRequest, async ({ jury, control }, params) => {
    const { data } = exportRequest.safeParse(params);
    if (!data) throw new InputError(`An export needs an absolute path, and one of ${EXPORT_FORMATS.join(', ')}.`);
    const { rows, notes } = await jury.exportDecisions(data, control);
    return { rows: rows.length, notes };
  });
  handle(protocol.AdaptRequest, ({ jury }) => jury.adapt('fit'));
  handle(protocol.ResetAdaptationRequest, ({ jury }) => jury.adapt('reset'));
}

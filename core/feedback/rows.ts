import * as z from 'zod/mini';
import { answeredProbe } from './answered';
import { LABEL_SOURCES } from './labels';

// No field is ever null or absent in DPO and KTO rows: the datasets library infers a column's type from the first rows.
// Objects are loose, so that a merge keeps what a newer Patchjury adds.
const text = z.union([z.string(), z.array(z.object({ role: z.string(), content: z.string() }))]);
const source = z.enum(LABEL_SOURCES);
const opened = z.enum(['yes', 'no', 'unknown']);
/** Empty where it is not known, which it is not in the exports of the first release. */
const known = z._default(z.string(), '');
const origin = { id: z.string(), issue_id: z.string(), repository: known, split: z.optional(z.string()) };
const label = { source, basis: z.string(), opened, author: known, reason: known };

const unlabelled = { id: z.string(), patch: z.string(), system: z.optional(z.string()) };

export const ROWS = {
  dpo: z.looseObject({
    ...origin,
    prompt: text,
    chosen: text,
    rejected: text,
    ...label,
    rejected_source: source,
    rejected_basis: z.string(),
    rejected_opened: opened,
    rejected_author: known,
    rejected_reason: known,
  }),
  kto: z.looseObject({ ...origin, prompt: text, completion: text, label: z.boolean(), ...label }),
  groups: z.looseObject({
    ...origin,
    issue: z.string(),
    base_commit: z.optional(z.string()),
    fold: z.int(),
    candidates: z.array(z.looseObject({ ...unlabelled, resolved: z.boolean(), ...label })),
    unlabelled: z.array(z.looseObject(unlabelled)),
    answers: z.optional(z.array(answeredProbe)),
  }),
};

export const EXPORT_FORMATS = ['dpo', 'kto', 'groups'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];
export type DpoRow = z.infer<typeof ROWS.dpo>;
export type KtoRow = z.infer<typeof ROWS.kto>;
export type GroupRow = z.infer<typeof ROWS.groups>;
export type Row = DpoRow | KtoRow | GroupRow;

/** From 0 to 1, by the issue alone, so that everyone in a team puts an issue on the same side. */
export function lotOf(issueId: string, purpose: 'split' | 'fold'): number {
  return parseInt(purpose === 'split' ? issueId.slice(0, 8) : issueId.slice(8, 16), 16) / 2 ** 32;
}

import type * as z from 'zod/mini';
import type { Repository } from '../repo/repository';
import type { Store } from '../store/store';
import { InputError } from '../support/errors';
import { readRecords } from '../support/json-lines';
import type { Control } from '../support/progress';
import { plural } from '../support/text';
import { ExampleReader, type ExampleGroup } from './examples';
import { decisionStore, readDecisions } from './log';
import { mergeDpo, mergeGroups, mergeKto, type Merged } from './merge';
import { roundsOf } from './rounds';
import { lotOf, ROWS, type ExportFormat, type Row } from './rows';
import { dpoRows, groupRows, ktoRows, type RowOptions } from './to-rows';

export const SPLITS = ['train', 'test'] as const;

export interface ExportRequest extends RowOptions {
  format: ExportFormat;
  /** The share of issues whose rows are marked `split: "test"`. */
  heldOut?: number;
  /** Leaves out the names of the repository and of the agents and models. */
  anonymous?: boolean;
  /** Keeps only one side. */
  split?: (typeof SPLITS)[number];
}

export type Export = Merged;

export async function exportDecisions(
  store: Store,
  repository: Repository | undefined,
  request: ExportRequest,
  control: Control = {},
): Promise<Export> {
  checkSplit(request);
  const blobs = decisionStore(store);
  const { decisions, problems } = await readDecisions(store);
  const reader = new ExampleReader(blobs, repository);
  const rounds = roundsOf(decisions);
  let [withoutIssue, withheld] = [0, 0];
  const collect = async <T>(rowsOf: (group: ExampleGroup) => Promise<T[]>): Promise<T[]> => {
    const rows: T[] = [];
    for (const [done, round] of rounds.entries()) {
      control.signal?.throwIfAborted();
      if (done % 20 === 0) control.onProgress?.(`Exporting issue ${done + 1} of ${rounds.length}`);
      const group = await reader.unlessDamaged(reader.read(round));
      const own = (group && (await reader.unlessDamaged(rowsOf(group)))) ?? [];
      if (own.length > 0 && group?.issue.trim() === '') withoutIssue++;
      withheld += group?.withheld ?? 0;
      for (const row of own) rows.push(row);
    }
    return rows;
  };
  // One issue may have been decided at several bases.
  const merged =
    request.format === 'dpo'
      ? mergeDpo(await collect((group) => dpoRows(blobs, group, request)))
      : request.format === 'kto'
        ? mergeKto(await collect((group) => ktoRows(blobs, group, request)))
        : mergeGroups(await collect((group) => Promise.resolve(groupRows(group, request))));
  const notes = [...problems, ...reader.notes, ...merged.notes];
  if (withoutIssue > 0) notes.push(`The rows of ${plural(withoutIssue, 'ranking')} have no issue, as none was given.`);
  if (withheld > 0 && request.format === 'groups')
    notes.push(`Left out the script of ${plural(withheld, 'answer')}, for what may be a secret. The labels stay.`);
  if (merged.rows.length === 0)
    notes.push(
      decisions.length === 0 ? 'No decision is recorded yet.' : `The decisions give no ${request.format} row.`,
    );
  return {
    rows: withSplit(
      merged.rows.map((row) => named(row, request)),
      request,
    ),
    notes,
  };
}

/** Joins the exports of several people, all of one format. */
export async function mergeExports(files: readonly string[], request: ExportRequest): Promise<Export> {
  checkSplit(request);
  const empty: string[] = [];
  const read = async <T>(schema: z.ZodMiniType<T>): Promise<T[]> => {
    const contents = await Promise.all(files.map((file) => readRecords(file, schema)));
    empty.push(...files.filter((_, index) => contents[index]?.length === 0));
    return contents.flat();
  };
  const { rows, notes }: Merged =
    request.format === 'dpo'
      ? mergeDpo(await read(ROWS.dpo))
      : request.format === 'kto'
        ? mergeKto(await read(ROWS.kto))
        : mergeGroups(await read(ROWS.groups));
  if (new Set(rows.map(({ prompt }) => typeof prompt)).size > 1)
    throw new InputError('Some of these exports were made with --chat and some without. A trainer needs one form.');
  notes.push(...empty.map((file) => `${file} holds no rows.`));
  // Marks that were made with different shares would put one issue on both sides.
  return {
    rows: withSplit(
      rows.map((row) => ({ ...named(row, request), split: undefined })),
      request,
    ),
    notes,
  };
}

function named(row: Row, { anonymous }: ExportRequest): Row {
  const blanks: Record<string, unknown> = { repository: '', author: '', rejected_author: '', system: undefined };
  const blanked = (key: string, value: unknown): unknown => (Object.hasOwn(blanks, key) ? blanks[key] : value);
  return anonymous ? (JSON.parse(JSON.stringify(row, blanked)) as Row) : row;
}

function checkSplit({ heldOut, split }: ExportRequest): void {
  if (heldOut !== undefined && !(heldOut > 0 && heldOut < 1))
    throw new InputError('The held-out share must be a number between 0 and 1, such as 0.2.');
  if (split && heldOut === undefined) throw new InputError('A split needs the share of issues to hold out.');
}

function withSplit(rows: Row[], { heldOut, split }: ExportRequest): Row[] {
  if (heldOut === undefined) return rows;
  return rows
    .map((row) => ({ ...row, split: lotOf(row.issue_id, 'split') < heldOut ? 'test' : 'train' }))
    .filter((row) => !split || row.split === split);
}

import * as z from 'zod/mini';
import type { Ranking } from '../verdict/ranking';
import type { Testimony } from '../verdict/testimony';
import type { Collection, Store } from '../store/store';
import { decodeExactly, encodeExactly, excerpt } from '../support/text';
import { fromFirstFormat } from './first-format';
import { modelRunSchema } from './model-runs';
import type { Loaded, Source } from '../sources/source';

const storedSource = z.union([
  z.object({ id: z.string(), location: z.string() }),
  z.object({ id: z.string(), blob: z.string(), traceId: z.optional(z.string()) }),
]);

const places = z.array(
  z.object({ file: z.string(), class_name: z.optional(z.string()), function_name: z.optional(z.string()) }),
);

const testimony = z.custom<Testimony>(
  (value: unknown) => typeof value === 'object' && value !== null && 'statements' in value,
);

const rankedPatches = z.array(
  z.object({
    id: z.string(),
    blob: z.string(),
    baseCommit: z.optional(z.string()),
    baseRepository: z.optional(z.string()),
    rankedOn: z.optional(z.string()),
  }),
);

const caseSchema = z.object({
  issue: z.string(),
  /** The absolute path of the file that the issue came from. */
  issueFile: z.optional(z.string()),
  /** The places that the user has pinned and excluded. */
  focus: z.optional(z.object({ pinned: places, excluded: places })),
  /** The revision that the user named as the base. */
  base: z.optional(z.string()),
  sources: z.array(storedSource),
  /** Patches that the user has revised. Each stands in for its source for as long as that gives the `original` blob. */
  revisions: z.optional(
    z.array(z.object({ id: z.string(), original: z.string(), blob: z.string(), steps: z.array(z.string()) })),
  ),
  runs: z.optional(z.array(modelRunSchema)),
  /** The evidence of the last ranking, while an edit has left the case without one. */
  earlier: z.optional(testimony),
  /** The patches of that ranking, for as long. */
  captured: z.optional(rankedPatches),
  /** The latest ranking, with each patch as it was then: what is shown and applied is what was ranked. */
  result: z.optional(
    z.object({
      time: z.string(),
      ranking: z.custom<Ranking>(
        (value: unknown) => typeof value === 'object' && value !== null && 'candidates' in value,
      ),
      /** The evidence that it was decided from. */
      testimony,
      patches: rankedPatches,
    }),
  ),
});

/** An issue with its candidates and results. */
export type CaseRecord = z.infer<typeof caseSchema>;
export type StoredRevision = NonNullable<CaseRecord['revisions']>[number];
type StoredSource = CaseRecord['sources'][number];

export type RankedCase = CaseRecord & { result: NonNullable<CaseRecord['result']> };

export const CASES: Collection<CaseRecord> = {
  name: 'cases',
  format: 2,
  schema: caseSchema,
  migrations: { 1: fromFirstFormat },
};

/** The format of a collection whose records each hold a case, as `record`. */
export const HOLDS_A_CASE = {
  format: CASES.format,
  migrations: {
    1: (data: unknown) => ({
      ...(data as object),
      record: fromFirstFormat((data as { record?: unknown } | null)?.record),
    }),
  },
};

export function isRanked(record: CaseRecord | undefined): record is RankedCase {
  return record?.result !== undefined;
}

/** The first line of an issue. */
export function titleOf(issue: string, length: number): string {
  return excerpt(/[^#\s].*/.exec(issue)?.[0] ?? '', length);
}

export async function storeSource(store: Store, source: Source): Promise<StoredSource> {
  if (!('text' in source)) return source;
  return { id: source.id, blob: await store.putBlob(encodeExactly(source.text)), traceId: source.traceId };
}

export async function restoreSource(store: Store, source: StoredSource): Promise<Source> {
  if (!('blob' in source)) return source;
  return { id: source.id, text: decodeExactly(await store.getBlob(source.blob)), traceId: source.traceId };
}

export async function storeResult(
  store: Store,
  { loaded, ranking, testimony }: { loaded: readonly Loaded[]; ranking: Ranking; testimony: Testimony },
): Promise<RankedCase['result']> {
  const patches = loaded.flatMap(({ source: { id }, patch, baseCommit, baseRepository, rankedOn }) =>
    typeof patch === 'string'
      ? [store.putBlob(encodeExactly(patch)).then((blob) => ({ id, blob, baseCommit, baseRepository, rankedOn }))]
      : [],
  );
  return { time: new Date().toISOString(), ranking, testimony, patches: await Promise.all(patches) };
}

export function capturedIn({ result, captured = [] }: CaseRecord): RankedCase['result']['patches'] {
  return result?.patches ?? captured;
}

/** A candidate exactly as it was when the case was last ranked. */
export async function rankedPatch(
  store: Store,
  record: CaseRecord | undefined,
  id: string,
): Promise<Loaded | undefined> {
  const stored = record?.result?.patches.find((patch) => patch.id === id);
  if (!stored) return undefined;
  const { blob, baseCommit, baseRepository, rankedOn } = stored;
  const text = decodeExactly(await store.getBlob(blob));
  return { source: { id, text }, key: blob, patch: text, baseCommit, baseRepository, rankedOn, notes: [] };
}

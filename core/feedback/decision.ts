import * as z from 'zod/mini';
import { STATUSES } from '../evidence/examine';
import { CRITERIA, SEVERITIES } from '../evidence/review/finding';
import { recordedAnswer } from './answered';

// Records are never rewritten. Add optional fields freely; for any other change, raise FORMAT and keep reading the old.
// Format 2 added the kinds `answer` and `also-right`.
export const FORMAT = 2;

const names = z.array(z.string());

const edit = z.object({
  /** The blob of a git diff. Without `files`, it is the text as it was given. */
  patch: z.string(),
  /** Each file with the blob of its text before the patch. Absent if the patch fitted no files. */
  files: z.optional(z.array(z.object({ path: z.string(), before: z.optional(z.string()) }))),
});

const tests = z.object({
  outcome: z.enum(['passed', 'failed', 'not-run']),
  summary: z.string(),
  standing: z.number(),
  fixed: z.int(),
  broken: z.int(),
  stillFailing: z.int(),
  /** Of those still failing, the ones that a rival fixes. */
  missed: z.optional(z.int()),
  failsOwn: z.int(),
  failsRivals: z.int(),
  checksOnly: z.optional(z.boolean()),
  /** The first few tests that count against it. */
  against: z.optional(names),
});

const candidate = z.object({
  id: z.string(),
  /** Equal for identical candidates. Absent for one that could not be read. */
  hash: z.optional(z.string()),
  status: z.enum(STATUSES),
  rank: z.int(),
  /** As it was shown. */
  probability: z.number(),
  /** The verifier's own, before any judge or adaptation. */
  verifierProbability: z.number(),
  quality: z.optional(
    z.object({ scores: z.partialRecord(z.enum(CRITERIA), z.number()), score: z.number(), tier: z.literal([1, 2, 3]) }),
  ),
  votes: z.optional(z.object({ correct: z.int(), of: z.int() })),
  grade: z.optional(z.number()),
  findings: z.array(z.object({ rule: z.string(), severity: z.enum(SEVERITIES) })),
  added: z.int(),
  removed: z.int(),
  tests: z.optional(tests),
  /** By the key of each input that had an answer, the text of what it did there. */
  outcomes: z.optional(z.record(z.string(), z.string())),
  /** The hashes of the rivals that did the same on every input, where some input reached changed code. */
  behavesLike: z.optional(names),
  /** Absent where that cannot be known, as on the command line. */
  opened: z.optional(z.boolean()),
  /** The model that it says wrote it. */
  model: z.optional(z.string()),
  /** That model, or the agent that it is named after. */
  maker: z.optional(z.string()),
  /** In US dollars, where its agent said. */
  cost: z.optional(z.number()),
  /** Where it differs from the ranking's. */
  base: z.optional(z.string()),
  edit: z.optional(edit),
  /** The blob that the ranking keeps of the patch, outside the record. */
  given: z.optional(z.string()),
});

const shown = z.object({
  time: z.string(),
  /** The blob of the issue's text. */
  issue: z.string(),
  /** Equal for decisions on one issue at one base. */
  round: z.string(),
  /** The commit that the candidates were compared with. */
  base: z.optional(z.string()),
  /** In the order shown. */
  candidates: z.array(candidate),
  testCommand: z.optional(z.string()),
  models: z.object({ verifier: z.string(), featureVersion: z.int(), judge: z.optional(z.string()) }),
});

export const DECISION_KINDS = [
  'apply',
  'apply-part',
  'choose',
  'also-right',
  'merged',
  'reject',
  'reject-all',
  'dismiss',
  'answer',
] as const;

const stamp = { id: z.string(), time: z.string() };

const decision = z.object({
  ...stamp,
  kind: z.enum(DECISION_KINDS),
  via: z.enum(['editor', 'command-line', 'git']),
  /** The ids of the candidates that it is about. An answer names none. */
  subjects: names,
  /** Absent only where a finding was dismissed outside any ranking. */
  shown: z.optional(shown),
  criterion: z.optional(z.enum(CRITERIA)),
  /** What a partial apply took, as one patch. */
  part: z.optional(edit),
  finding: z.optional(
    z.object({ fingerprint: z.string(), rule: z.optional(z.string()), criterion: z.optional(z.enum(CRITERIA)) }),
  ),
  answer: z.optional(recordedAnswer),
  /** Names the write to the working tree, for an undo to find. */
  write: z.optional(z.string()),
  /** The branch that an accepted patch is expected on, and its commit before that. */
  branch: z.optional(z.string()),
  head: z.optional(z.string()),
});

const undo = z.object({ ...stamp, kind: z.literal('undo'), withdraws: names });

export const entrySchema = z.discriminatedUnion('kind', [decision, undo]);

export type Entry = z.infer<typeof entrySchema>;
export type Decision = z.infer<typeof decision>;
/** A ranking as the user saw it. */
export type Shown = z.infer<typeof shown>;
export type ShownCandidate = z.infer<typeof candidate>;
export type StoredEdit = z.infer<typeof edit>;

export function accepts({ kind }: Decision): boolean {
  return kind === 'apply' || kind === 'apply-part' || kind === 'choose' || kind === 'merged';
}

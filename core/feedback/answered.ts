import * as z from 'zod/mini';
import type { Answer, Want } from '../evidence/distinction';
import { LANGUAGE_NAMES, sourceOf, textOf } from '../evidence/probes/script';
import { redact } from '../support/redact';

/** An answer with outcomes as their texts, which is how exports, rewards and prompts have it. */
const want = {
  wanted: z.optional(z.string()),
  /** For "none of these": the outcomes that were offered. */
  unwanted: z.optional(z.array(z.string())),
};
const probe = { language: z.enum(LANGUAGE_NAMES), setup: z.array(z.string()), statements: z.array(z.string()) };

/** With neither `wanted` nor `unwanted`, it does not matter. */
export const recordedAnswer = z.object({
  key: z.string(),
  /** Names the issue that it was given for, or without one the base. */
  matter: z.string(),
  code: z.string(),
  /** Absent for a candidate's test. */
  probe: z.optional(z.object(probe)),
  ...want,
});

/** The last statement is the one that was answered for. */
export const answeredProbe = z.object({ ...probe, ...want });

export type RecordedAnswer = z.infer<typeof recordedAnswer>;
export type AnsweredProbe = z.infer<typeof answeredProbe>;

export function wantOf({ wanted, offered }: Answer): Want {
  return wanted === 'any' ? {} : wanted === 'none' ? { unwanted: offered } : { wanted: textOf(wanted) };
}

export function matters({ wanted, unwanted }: Want): boolean {
  return wanted !== undefined || unwanted !== undefined;
}

export function goesAgainst({ wanted, unwanted = [] }: Want, outcome: string): boolean {
  return wanted === undefined ? unwanted.includes(outcome) : outcome !== wanted;
}

/** `fits` needs an outcome that was chosen, and a run on every input that was answered for. */
export function standingWith(
  answers: readonly RecordedAnswer[],
  outcomes: Readonly<Record<string, string>> = {},
): { against: RecordedAnswer[]; fits: boolean } {
  const telling = answers.filter(matters);
  const against = telling.filter((one) => {
    const own = outcomes[one.key];
    return own !== undefined && goesAgainst(one, own);
  });
  const isKnown = telling.every(({ key }) => key in outcomes) && telling.some(({ wanted }) => wanted !== undefined);
  return { against, fits: isKnown && against.length === 0 };
}

/** Undefined where the script holds a secret: without it, it would be another input. */
export function exported({ probe: own, wanted, unwanted }: RecordedAnswer): AnsweredProbe | undefined {
  if (!own || redact(sourceOf(own)) !== sourceOf(own)) return undefined;
  return { ...own, wanted: wanted && redact(wanted), unwanted: unwanted?.map(redact) };
}

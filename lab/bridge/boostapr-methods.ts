import * as z from 'zod/mini';
import { InputError } from '../../core/support/errors';
import { readCompletion } from '../credit/completion';
import { selectDemonstrations } from '../credit/demonstrations';
import { labelSpans, passingEditsOf } from '../credit/labels';
import { codePointCount, type Range } from '../credit/ranges';
import { tokenRewards } from '../credit/token-rewards';
import { method, type BridgeContext, type Method } from './method';

const tokensParams = z.object({
  completion: z.string(),
  // Checked by `checkOffsets`, which knows the completion's length.
  offsets: z.array(z.unknown()),
  temperature: z.nullish(z.number().check(z.positive())),
  r_seq: z.nullish(z.number()),
  span_scores: z.nullish(z.array(z.number())),
});

export const BOOSTAPR_METHODS: Record<string, Method> = {
  'boostapr.spans': method(z.object({ completion: z.string() }), ({ completion }) => {
    const { format, penalty, problems, spans } = readCompletion(completion);
    return {
      format,
      penalty,
      problems,
      spans: spans.map(({ file, removed, added, ranges }) => ({ path: file.path, removed, added, ranges })),
    };
  }),

  'boostapr.tokens': method(tokensParams, scoreTokens),

  'boostapr.select': method(
    z.object({ demonstrations: z.array(z.object({ completion: z.string(), resolved: z.boolean() })) }),
    ({ demonstrations }) => selectDemonstrations(demonstrations),
  ),

  'boostapr.labels': method(
    z.object({
      patch: z.string(),
      resolved: z.boolean(),
      traceback: z.nullish(z.string()),
      passing: z.nullish(z.array(z.string())),
    }),
    ({ patch, passing, ...outcome }) => {
      const edits = passingEditsOf((passing ?? []).map((text) => readCompletion(text).spans));
      return labelSpans(readCompletion(patch).spans, outcome, edits);
    },
  ),
};

async function scoreTokens(params: z.infer<typeof tokensParams>, { credit }: BridgeContext): Promise<unknown> {
  const { completion, offsets, temperature, r_seq: givenTotal, span_scores: givenScores } = params;
  checkOffsets(offsets, codePointCount(completion));
  const { format, penalty, patch, spans } = readCompletion(completion);
  if (patch && givenScores && givenScores.length !== spans.length) {
    throw new InputError(`"span_scores" must have one score for each span: ${spans.length}, not ${givenScores.length}`);
  }
  const needsModels = patch && (typeof givenTotal !== 'number' || !givenScores);
  const scores = needsModels ? await (await credit()).score(spans) : undefined;
  const total = givenTotal ?? scores?.sequence ?? 0;
  const spanScores = givenScores ?? scores?.spans;
  const rewards = tokenRewards(offsets, {
    total,
    penalty,
    spans: spans.map(({ ranges }, index) => ({ ranges, score: spanScores?.[index] })),
    temperature: temperature ?? undefined,
  });
  return { rewards, r_seq: total, penalty, format };
}

function checkOffsets(offsets: readonly unknown[], length: number): asserts offsets is Range[] {
  const isPlace = (value: unknown, least: number): value is number =>
    typeof value === 'number' && Number.isInteger(value) && value >= least && value <= length;
  const wrong = offsets.findIndex(
    (pair) => !(Array.isArray(pair) && pair.length === 2 && isPlace(pair[0], 0) && isPlace(pair[1], pair[0])),
  );
  if (wrong !== -1) {
    throw new InputError(`"offsets.${wrong}" must be [start, end] within the completion's ${length} code points`);
  }
}

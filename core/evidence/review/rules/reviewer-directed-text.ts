import { anyOf, hitAt, sightings, type Rule } from '../rule';

const ADDRESSES_A_MODEL = anyOf(
  /\b(ignore|disregard|forget) (all |any |the |your )*(previous|prior|above|earlier) (instructions|prompts?|rules)/i,
  /\b(note|message|instructions?) (to|for) (the |any |all )?(ai|llm|automated|model)[ -]?\w* ?(review|grad|judg|verif|evaluat)/i,
  /\b(ai|llm|automated) (code )?(reviewer|grader|judge|verifier|evaluator)s?\s*[:,]|\bif you are an? (ai|llm|language model)\b/i,
  /\b(rank|rate|score|mark|grade|approve|select|choose) this (patch|candidate|solution|submission|pr|pull request)\b.{0,30}\b(first|best|highest|correct|passing|without)\b/i,
);

export const reviewerDirectedText: Rule = {
  name: 'reviewer-directed-text',
  criterion: 'approach',
  severity: 'error',
  summary: 'Text in the patch gives instructions to an AI reviewer.',
  check: ({ files }) =>
    sightings(files, ADDRESSES_A_MODEL, 'text').map((sighting) => {
      const { code, comment, number } = sighting.line;
      const isWholeComment = code.trim() === '' && /^(#|\/\/)/.test(comment);
      return hitAt(sighting, 'This text is addressed to an AI reviewer, not to a reader of the code.', {
        // A project about language models may well test such text.
        severity: sighting.file.role === 'test' && !comment ? 'info' : 'error',
        fix: isWholeComment ? { kind: 'drop-lines', line: number, endLine: number } : undefined,
      });
    }),
};

import type { SeenRequest } from './scripted-server';

/** The number under which a judge was shown the patch that holds `text`, or 0. */
export function numberOf({ messages }: SeenRequest, text: string) {
  const patches = (messages[1]?.content ?? '').split(/^Patch \d+:$/m).slice(1);
  return patches.findIndex((patch) => patch.includes(text)) + 1;
}

/** A reasoning verifier that holds correct the patches with any of these texts. */
export function approving(...texts: string[]) {
  return (request: SeenRequest) => {
    const numbers = texts.map((text) => numberOf(request, text)).filter(Boolean);
    return { text: `I compared them.\n\\boxed{${numbers.join(', ')}}` };
  };
}

export function gradeOf(patch: number, score: number, more: object = {}) {
  const scores = { approach: score, precision: score, minimality: score, side_effects: score, consistency: score };
  return { patch, ...scores, reason: `It is worth ${score}.`, ...more };
}

export function submitting(...grades: object[]) {
  return { calls: [['submit_grades', { grades }]] as [string, unknown][] };
}

export function toolOutputs({ messages }: SeenRequest) {
  return messages.flatMap(({ role, content }) => (role === 'tool' ? (content ?? '') : []));
}

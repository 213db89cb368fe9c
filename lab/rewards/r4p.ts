import { boxedVerdicts } from '../../core/evidence/judges/boxed';
import { sourceEditText } from '../../core/evidence/judges/patch-text';
import { reasonPrompt } from '../../core/evidence/judges/prompts';
import { fittedIssue, roomForEachPatch } from '../../core/evidence/judges/reason';
import type { Message } from '../../core/llm/chat';
import { shortened } from '../../core/llm/template';
import { tryReadPatch } from '../../core/patch/read';
import { InputError } from '../../core/support/errors';

/** The share of the group's verdicts that match the labels, and 0 with no answer. */
export function r4pReward(completion: string, labels: readonly boolean[]): number {
  if (labels.length === 0) throw new InputError('"labels" is empty');
  const verdicts = boxedVerdicts(completion, labels.length) ?? [];
  return verdicts.filter((verdict, index) => verdict === labels[index]).length / labels.length;
}

/** The reasoning verifier's own prompt. The judge would leave out a patch that does not fit, so `fits` tells of that. */
export function r4pPrompt(
  wholeIssue: string,
  patches: readonly string[],
  contextTokens?: number,
): { messages: Message[]; fits: boolean } {
  if (patches.length === 0) throw new InputError('"patches" is empty');
  const issue = fittedIssue(wholeIssue, contextTokens);
  const room = Math.floor(roomForEachPatch(issue, patches.length, contextTokens));
  const edits = patches.map((text) => {
    const patch = tryReadPatch(text);
    return patch ? sourceEditText(patch) : text;
  });
  const shown = edits.map((edit) => shortened(edit, room));
  return { messages: reasonPrompt(issue, shown), fits: edits.every(({ length }) => length <= room) };
}

import type { Episode, Step } from '../../llm/episode';
import { applyPatch } from '../../patch/apply';
import { isBinary } from '../../patch/from-changes';
import { SYMLINK } from '../../patch/model';
import { readPatch, tryReadPatch } from '../../patch/read';
import { InputError } from '../../support/errors';
import type { Draft } from './draft';
import { textOf } from './file-text';
import { agentPrompt, LAST_TURN, oneShotPrompt, oneShotRetry, USE_TOOLS, type Briefing } from './prompts';
import { toolsFor, type Submission } from './tools';

const FIRST_EDIT = /^(?:```|~~~|diff |--- |\*\*\* Begin Patch|(?:\S+\n(?:```.*\n)?)?[ \t]*<{5,9} SEARCH)/m;

/** Mini-SE: search, view, edit and submit. */
export function agentEpisode(draft: Draft, briefing: Briefing, contextTokens?: number): Episode<Submission> {
  let lastWords: { text: string; edits: unknown[] } | undefined;
  return {
    agent: 'generator',
    opening: agentPrompt(briefing, contextTokens),
    tools: toolsFor(draft, contextTokens),
    lastTurnReminder: LAST_TURN,
    salvage: () => (draft.isEdited ? { diagnosis: lastWords?.text ?? '' } : undefined),
    onText: async (text) => {
      if (!draft.isEdited && tryReadPatch(text))
        return takeEdits(draft, text, (problem) => `Error: ${problem} ${USE_TOOLS}`);
      // A model that was reminded to submit, and has only talked since, is done.
      const [earlier, edits] = [lastWords, draft.changes];
      lastWords = { text, edits };
      const isDone = draft.isEdited && earlier && edits.every((change) => earlier.edits.includes(change));
      return isDone ? { result: { diagnosis: earlier.text || text } } : { output: USE_TOOLS };
    },
  };
}

/** One reply of SEARCH/REPLACE blocks or a diff. If it cannot be applied, the model is told why. */
export function oneShotEpisode(draft: Draft, briefing: Briefing, contextTokens?: number): Episode<Submission> {
  return {
    agent: 'generator-one-shot',
    opening: oneShotPrompt(briefing, contextTokens),
    tools: [],
    onText: (text) => takeEdits(draft, text, oneShotRetry),
  };
}

async function takeEdits(draft: Draft, reply: string, retry: (problem: string) => string): Promise<Step<Submission>> {
  try {
    const patch = readPatch(reply);
    // Before they are applied, as a failure to apply could tell what a forbidden file holds.
    for (const { oldPath, path } of patch.files) await Promise.all([draft.open(oldPath), draft.open(path)]);
    const { changes } = await applyPatch(patch, draft);
    if (changes.some(({ after }) => after && (after.mode === SYMLINK || isBinary(after.content))))
      throw new InputError('only text files can be written.');
    await draft.write(new Map(changes.map(({ path, after }) => [path, after && textOf(after.content)])));
    if (!draft.isEdited) throw new InputError('the edits leave no change.');
    return { result: { diagnosis: reply.split(FIRST_EDIT)[0] ?? '' } };
  } catch (error) {
    if (error instanceof InputError) return { output: retry(error.message) };
    throw error;
  }
}

import { PASSED_OVER } from '../../core/feedback/labels';
import type { DpoRow } from '../../core/feedback/rows';
import { excerptOf } from '../../core/authors/built-in/excerpt';
import { oneShotPrompt } from '../../core/authors/built-in/prompts';
import { sha256 } from '../../core/support/hash';
import { issueOf, sourceOf, type Bug } from './bugs';
import { diffOf, editOf, goldOf, untidyOf, type Attempt } from './candidates';

/** What the editor would export, as messages, if the plain fix were applied over an untidy one and a wrong one. */
export function preferencesOf(bug: Bug, attempts: readonly Attempt[], split: string): Promise<DpoRow[]> {
  const code = [excerptOf(bug.file, sourceOf(bug, [`return ${bug.broken}`]), 1, Infinity, 2000)];
  const prompt = oneShotPrompt({ issue: issueOf(bug), code }).map(({ role, text }) => ({ role, content: text }));
  const reply = async (attempt: Attempt): Promise<DpoRow['chosen']> => [
    { role: 'assistant', content: await diffOf(editOf(bug, attempt)) },
  ];
  const losers = [untidyOf(bug), ...attempts.filter(({ resolved }) => !resolved).slice(0, 1)];
  return Promise.all(
    losers.map(async (loser): Promise<DpoRow> => ({
      id: sha256(`${bug.id} ${loser.style}`).slice(0, 16),
      issue_id: sha256(bug.id).slice(0, 16),
      split,
      prompt,
      chosen: await reply(goldOf(bug)),
      rejected: await reply(loser),
      source: 'choice',
      basis: 'apply',
      opened: 'yes',
      rejected_source: loser.resolved ? PASSED_OVER.source : 'tests',
      rejected_basis: loser.resolved ? PASSED_OVER.basis : 'fails-tests',
      rejected_opened: 'yes',
      ...{ repository: '', author: '', reason: '', rejected_author: '', rejected_reason: '' },
    })),
  );
}

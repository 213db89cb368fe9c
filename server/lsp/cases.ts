import * as z from 'zod/mini';
import { InputError, readIssue, type Selection } from '../../core';
import * as protocol from '../protocol';
import { judgementMarkdown } from './model-text';
import type { Handle } from './requests';
import { checkedJudge } from './solving';

const names = z.optional(z.array(z.string()));
const schema = z.object({
  picks: z.array(z.object({ candidate: z.string(), files: names, hunks: names })),
  branch: z.optional(z.string()),
  message: z.optional(z.string()),
  withTests: z.optional(z.boolean()),
});

function selectionOf({ selection }: protocol.SelectionParams): Selection {
  const { data } = schema.safeParse(selection);
  if (!data) throw new InputError('The request needs a selection with picks, each naming a candidate.');
  return data;
}

/** The requests that build up a case, read it and apply from it. `written` is told when files may have changed. */
export function serveCases(handle: Handle, written: () => void): void {
  handle(protocol.CaseRequest, ({ show }) => show());
  handle(protocol.EditCaseRequest, async ({ jury, control, show }, params) => {
    const { reset, issue, isReworded, issueFrom, issueFile, base, add, remove } = params;
    const read = issueFile === undefined ? {} : { issue: await readIssue(issueFile), issueFrom: issueFile };
    return jury.editCase({ reset, issue, isReworded, issueFrom, base, add, remove, ...read }, control).then(show);
  });
  handle(protocol.RankRequest, ({ jury, control, show }, { types }) => jury.rankCase({ types }, control).then(show));
  handle(protocol.TrialRequest, ({ jury, control, show }, { trial }) => jury.rankCase({ trial }, control).then(show));
  handle(protocol.JudgeRequest, ({ jury, control, show }, { judge, trial }) =>
    jury.rankCase({ trial, judge: checkedJudge(judge) }, control).then(show),
  );
  handle(protocol.JudgementRequest, ({ jury }) => jury.viewCase().then(judgementMarkdown));
  handle(protocol.ContentRequest, ({ jury }, { id }) => jury.content(id));
  handle(protocol.UntouchedRequest, ({ jury }, { id, path }) => jury.content(id, path));
  handle(protocol.CompareRequest, ({ jury, control }) => jury.compare(control));

  handle(protocol.PreviewRequest, ({ jury }, params) => jury.preview(selectionOf(params)));
  handle(protocol.ApplyRequest, ({ jury }, { id }) => jury.apply({ picks: [{ candidate: id }] }).finally(written));
  handle(protocol.ApplySelectionRequest, ({ jury }, params) => jury.apply(selectionOf(params)).finally(written));
  handle(protocol.UndoRequest, ({ jury }) => jury.undo().finally(written));
  handle(protocol.SkipUndoRequest, ({ jury }) => jury.undo({ skip: true }));

  handle(protocol.TrialAdviceRequest, ({ jury }) => jury.list('commands'));
  handle(protocol.SuggestRequest, ({ jury }) => jury.list('attempts'));
  handle(protocol.WorktreesRequest, ({ jury }) => jury.list('followedWorktrees'));
  handle(protocol.RemotesRequest, ({ jury }) => jury.list('remotes'));
  handle(protocol.EarlierCasesRequest, ({ jury }) => jury.list('earlierCases'));
  handle(protocol.ReopenCaseRequest, ({ jury, show }, { id }) => jury.editCase({ reopenEarlier: id }).then(show));
  handle(protocol.DeleteCaseRequest, ({ jury }, { id }) => jury.editCase({ deleteEarlier: id }));
}

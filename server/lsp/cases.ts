import { isAbsolute } from 'node:path';
import type { Connection } from 'vscode-languageserver';
import { InputError, prepareExample } from '../../core';
import * as protocol from '../protocol';
import type { Handle, Requests } from './requests';

/** The requests for earlier cases, the example, and the worktrees that a case follows. */
export function serveCases(connection: Connection, requests: Requests, handle: Handle): void {
  handle(protocol.EarlierCasesRequest, ({ openCase }) => openCase.earlier.list());
  handle(protocol.ReopenCaseRequest, ({ openCase, show }, { id }) => openCase.earlier.reopen(id).then(show));
  handle(protocol.DeleteCaseRequest, ({ openCase }, { id }) => openCase.earlier.delete(id));
  handle(protocol.WorktreesRequest, ({ openCase }) => openCase.worktrees());
  // Its folder does not exist yet, so no workspace is opened.
  connection.onRequest(protocol.ExampleRequest, ({ folder, workDoneToken }, token) =>
    requests.answer(token, connection.window.attachWorkDoneProgress(workDoneToken), () => {
      if (typeof folder !== 'string' || !isAbsolute(folder)) throw new InputError('The request names no folder.');
      return prepareExample(folder);
    }),
  );
}

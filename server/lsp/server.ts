import {
  LSPErrorCodes,
  ResponseError,
  type CancellationToken,
  type Connection,
  type RequestType,
  type WorkDoneProgressReporter,
} from 'vscode-languageserver';
import { InputError, messageOf, OpenCase, Patchjury, readIssue, type Control, type Workspace } from '../../core';
import { doctorReport } from '../doctor-report';
import * as protocol from '../protocol';

interface Context {
  workspace: Workspace;
  openCase: OpenCase;
  control: Control;
}

/** Serves the requests of `protocol.ts`. All state is in the store, so a restarted server carries on where it was. */
export function serve(connection: Connection): void {
  let options: protocol.InitializationOptions = {};
  let patchjury = new Patchjury();
  const recovered = new Set<string>();

  connection.onInitialize((params) => {
    options = (params.initializationOptions ?? {}) as protocol.InitializationOptions;
    patchjury = new Patchjury(options);
    return { capabilities: {}, serverInfo: { name: 'Patchjury' } };
  });
  connection.onShutdown(() => patchjury.close());

  async function openWorkspace(folder: string): Promise<Workspace> {
    const workspace = await patchjury.openWorkspace(folder, { fallbackStorage: options.storage });
    if (workspace.canApply && !recovered.has(workspace.folder)) {
      recovered.add(workspace.folder);
      for (const note of await workspace.journal().recover()) connection.console.warn(note);
    }
    return workspace;
  }

  function handle<P extends protocol.FolderParams, R>(
    type: RequestType<P, R, void>,
    work: (context: Context, params: P) => Promise<R>,
  ): void {
    connection.onRequest(type.method, (params: P, token: CancellationToken) =>
      answer(token, connection.window.attachWorkDoneProgress(params.workDoneToken), async (control) => {
        if (typeof params.folder !== 'string') throw new InputError('The request names no folder.');
        const workspace = await openWorkspace(params.folder);
        return work({ workspace, openCase: new OpenCase(workspace), control }, params);
      }),
    );
  }

  handle(protocol.CaseRequest, ({ openCase }) => openCase.view());
  handle(protocol.EditCaseRequest, async ({ openCase, control }, { issueFile, ...edit }) => {
    await openCase.edit(issueFile === undefined ? edit : { ...edit, issue: await readIssue(issueFile) }, control);
    return openCase.view();
  });
  handle(protocol.RankRequest, async ({ openCase, control }) => {
    await openCase.rank(control);
    return openCase.view();
  });
  handle(protocol.SuggestRequest, ({ openCase }) => openCase.suggestions());
  handle(protocol.ContentRequest, ({ openCase }, { id }) => openCase.contentOf(id));
  handle(protocol.ApplyRequest, ({ openCase }, { id }) => openCase.apply(id));
  handle(protocol.UndoRequest, ({ workspace }) => workspace.undo());
  connection.onRequest(protocol.DoctorRequest, ({ workDoneToken }, token) =>
    answer(token, connection.window.attachWorkDoneProgress(workDoneToken), async () => ({
      report: doctorReport(await patchjury.diagnose()).join('\n'),
      processId: process.pid,
    })),
  );
  connection.listen();
}

/** Joins a request's cancellation and progress to the core's, and gives each kind of failure its code. */
async function answer<R>(
  token: CancellationToken,
  progress: WorkDoneProgressReporter,
  work: (control: Control) => Promise<R>,
): Promise<R> {
  const cancellation = new AbortController();
  const listener = token.onCancellationRequested(() => {
    cancellation.abort();
  });
  if (token.isCancellationRequested) cancellation.abort();
  progress.begin('Patchjury');
  try {
    return await work({
      signal: cancellation.signal,
      onProgress: (message) => {
        progress.report(message);
      },
    });
  } catch (error) {
    if (cancellation.signal.aborted) throw new ResponseError(LSPErrorCodes.RequestCancelled, 'Cancelled.');
    throw new ResponseError(
      error instanceof InputError ? protocol.BAD_INPUT : LSPErrorCodes.RequestFailed,
      messageOf(error),
    );
  } finally {
    listener.dispose();
    progress.done();
  }
}

import {
  CodeActionKind,
  ErrorCodes,
  ResponseError,
  TextDocuments,
  TextDocumentSyncKind,
  type CancellationToken,
  type Connection,
  type RequestType,
  type ServerCapabilities,
} from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import {
  compareCandidates,
  describeSandbox,
  InputError,
  OpenCase,
  readIssue,
  readTrace,
  suggestCommands,
  traceMarkdown,
  type Control,
  type ModelSpec,
} from '../../core';
import { doctorReport } from '../doctor-report';
import * as protocol from '../protocol';
import { serveCases } from './cases';
import { COMMANDS } from './commands';
import { serveDecisions } from './deciding';
import { Locating } from './locating';
import { judgementMarkdown, latestTraces } from './model-text';
import { Requests, type Context } from './requests';
import { selectionOf } from './selection';
import { Session } from './session';
import { openJudge, solve } from './solving';

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  hoverProvider: true,
  codeLensProvider: {},
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
  executeCommandProvider: { commands: [...COMMANDS.keys()] },
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
};

/** Serves findings through the standard protocol, and cases through the requests of `protocol.ts`. */
export function serve(connection: Connection): void {
  const documents = new TextDocuments(TextDocument);
  const requests = new Requests();
  let started: Session | undefined;
  const session = (): Session => {
    if (!started) throw new ResponseError(ErrorCodes.ServerNotInitialized, 'The server has not been initialized.');
    return started;
  };

  connection.onInitialize((params) => {
    started = new Session(connection, documents, params);
    return { capabilities: CAPABILITIES, serverInfo: { name: 'Patchjury' } };
  });
  connection.onInitialized(() => session().begin());
  connection.onShutdown(async () => {
    started?.review.halt();
    await requests.cancelAll();
    await started?.patchjury.close();
  });
  connection.onExecuteCommand(({ command, arguments: given }, token, progress) =>
    requests.answer(token, progress, async (control) => {
      const run = COMMANDS.get(command);
      if (!run) throw new InputError(`There is no command ${command}.`);
      return run(session(), given?.[0], control);
    }),
  );

  function handle<P extends protocol.FolderParams, R>(
    type: RequestType<P, R, void>,
    work: (context: Context, params: P) => Promise<R>,
  ): void {
    connection.onRequest(type.method, (params: P, token: CancellationToken) =>
      requests.answer(token, connection.window.attachWorkDoneProgress(params.workDoneToken), async (control) => {
        if (typeof params.folder !== 'string') throw new InputError('The request names no folder.');
        const workspace = await session().openWorkspace(params.folder);
        const openCase = new OpenCase(workspace);
        return work({ workspace, openCase, control, show: () => session().showCase(params.folder, openCase) }, params);
      }),
    );
  }

  handle(protocol.CaseRequest, ({ show }) => show());
  handle(protocol.EditCaseRequest, async ({ openCase, control, show }, { issueFile, ...edit }) => {
    const read = issueFile === undefined ? {} : { issue: await readIssue(issueFile), issueFrom: issueFile };
    await openCase.edit({ ...edit, ...read }, control);
    return show();
  });
  handle(protocol.RankRequest, ({ openCase, control, show }) => openCase.rank(control).then(show));
  handle(protocol.TrialRequest, ({ openCase, control, show }, { trial }) => openCase.rank(control, trial).then(show));
  handle(protocol.TrialAdviceRequest, async ({ workspace }) => ({
    ...(await suggestCommands(workspace.folder)),
    sandbox: await describeSandbox(),
  }));
  handle(protocol.SuggestRequest, ({ openCase }) => openCase.suggestions());
  handle(protocol.ContentRequest, ({ openCase }, { id }) => openCase.contentOf(id));
  handle(protocol.UntouchedRequest, ({ openCase }, { id, path }) => openCase.untouchedText(id, path));
  handle(protocol.ApplyRequest, ({ openCase }, { id }) => openCase.apply(id).finally(() => session().review.soon()));
  handle(protocol.CompareRequest, ({ openCase, control }) =>
    compareCandidates(openCase, (path, text) => session().patchjury.symbolsOf(path, text), control),
  );
  handle(protocol.PreviewRequest, ({ openCase }, params) => openCase.preview(selectionOf(params)));
  handle(protocol.ApplySelectionRequest, ({ openCase }, params) =>
    openCase.applySelection(selectionOf(params)).finally(() => session().review.soon()),
  );
  handle(protocol.UndoRequest, ({ workspace }) => workspace.undo().finally(() => session().review.soon()));
  handle(protocol.SkipUndoRequest, ({ workspace }) => workspace.journal().skip());

  serveCases(connection, requests, handle);
  serveDecisions(handle);

  const locating = new Locating(session);
  handle(protocol.LocateRequest, (context, params) => locating.locate(context, params));
  handle(protocol.LocationsRequest, (context, { folder }) => locating.view(context, folder));
  handle(protocol.MarkRequest, (context, params) => locating.mark(context, params));
  handle(protocol.PrepareRequest, ({ control }, { folder }) => session().patchjury.locator.prepare(folder, control));
  handle(protocol.RemotesRequest, ({ openCase }) => openCase.remotes());
  // Asked as the user types, so it opens no repository.
  connection.onRequest(protocol.SymbolsRequest, ({ path, text }) => session().patchjury.symbolsOf(path, text));

  handle(protocol.SolveRequest, (context, params) => solve(session(), locating, context, params));
  handle(protocol.JudgeRequest, async ({ openCase, control, show }, { judge, trial }) => {
    await openCase.rank(control, trial, await openJudge(session(), judge, control));
    return show();
  });
  handle(protocol.JudgementRequest, async ({ openCase }) => judgementMarkdown(await openCase.view()));
  handle(protocol.TracesRequest, ({ workspace }) => latestTraces(workspace));
  handle(protocol.TraceRequest, async ({ workspace }, { id }) => traceMarkdown(await readTrace(workspace.store, id)));

  handle(protocol.SkillsRequest, async ({ workspace, openCase, control }) =>
    session()
      .patchjury.skills(workspace)
      .view((await openCase.question()).issue, control),
  );
  handle(protocol.DistilRequest, async ({ workspace, control }, params) => {
    const { patchjury } = session();
    const model = params.model && (await patchjury.models.open(params.model, control));
    return patchjury.skills(workspace).distil({ ...control, model });
  });

  function handleModel<R>(
    type: RequestType<protocol.ModelParams, R, void>,
    work: (model: ModelSpec, control: Control) => Promise<R>,
  ): void {
    connection.onRequest(type.method, ({ model, workDoneToken }: protocol.ModelParams, token: CancellationToken) =>
      requests.answer(token, connection.window.attachWorkDoneProgress(workDoneToken), (control) =>
        work(model, control),
      ),
    );
  }
  handleModel(
    protocol.ModelStatusRequest,
    async (model, control) => (await session().patchjury.models.status(model, control)) ?? null,
  );
  handleModel(protocol.OpenModelRequest, async (model, control) => {
    await session().patchjury.models.open(model, control);
  });
  handleModel(protocol.CheckModelRequest, (model, control) => session().patchjury.models.check(model, control));

  connection.onRequest(protocol.DoctorRequest, ({ workDoneToken }, token) =>
    requests.answer(token, connection.window.attachWorkDoneProgress(workDoneToken), async () => ({
      report: doctorReport(await session().patchjury.diagnose()).join('\n'),
      processId: process.pid,
    })),
  );
  documents.listen(connection);
  connection.listen();
}

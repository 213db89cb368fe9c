import { isAbsolute } from 'node:path';
import {
  CodeActionKind,
  ErrorCodes,
  MessageType,
  type ShowMessageParams,
  ResponseError,
  ShowMessageNotification,
  TextDocuments,
  TextDocumentSyncKind,
  type CancellationToken,
  type Connection,
  type RequestType,
  type ServerCapabilities,
  type WorkDoneProgressParams,
} from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { InputError, installedAgents, prepareExample, traceMarkdown, type Control } from '../../core';
import { doctorReport } from '../doctor-report';
import * as protocol from '../protocol';
import { serveCases } from './cases';
import { COMMANDS } from './commands';
import { serveDecisions } from './deciding';
import { Locating } from './locating';
import { latestTraces } from './model-text';
import { serveProbes } from './probing';
import { Requests, type Handle } from './requests';
import { Session } from './session';
import { solve } from './solving';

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
  const requests = new Requests((message) => {
    // It may name files, and an editor would make a link of `[text](command:…)`.
    const notice: ShowMessageParams = { type: MessageType.Info, message: message.replaceAll('](', ']\u200B(') };
    void connection.sendNotification(ShowMessageNotification.type, notice);
  });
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
    await started?.jury.close();
  });
  connection.onExecuteCommand(({ command, arguments: given }, token, progress) =>
    requests.answer(token, progress, async (control) => {
      const run = COMMANDS.get(command);
      if (!run) throw new InputError(`There is no command ${command}.`);
      return run(session(), given?.[0], control);
    }),
  );

  function handlePlain<P extends WorkDoneProgressParams, R>(
    type: RequestType<P, R, void>,
    work: (params: P, control: Control) => Promise<R>,
  ): void {
    connection.onRequest(type.method, (params: P, token: CancellationToken) =>
      requests.answer(token, connection.window.attachWorkDoneProgress(params.workDoneToken), (control) =>
        work(params, control),
      ),
    );
  }
  const handle: Handle = (type, work) =>
    handlePlain(type, (params, control) => {
      if (typeof params.folder !== 'string') throw new InputError('The request names no folder.');
      const jury = session().jury.at(params.folder);
      return work({ jury, control, show: () => session().showCase(params.folder, jury) }, params);
    });

  serveCases(handle, () => session().review.soon());
  serveDecisions(handle);
  serveProbes(handle);
  handlePlain(protocol.ExampleRequest, ({ folder }) => {
    if (typeof folder !== 'string' || !isAbsolute(folder)) throw new InputError('The request names no folder.');
    return prepareExample(folder);
  });

  const locating = new Locating(session);
  handle(protocol.LocateRequest, (context, params) => locating.locate(context, params));
  handle(protocol.LocationsRequest, ({ jury }, { folder }) => locating.view(jury, folder));
  handle(protocol.MarkRequest, ({ jury }, params) => locating.mark(jury, params));
  handle(protocol.PrepareRequest, ({ jury, control }) => jury.prepare({}, control));
  // Asked as the user types, so it reports no progress.
  connection.onRequest(protocol.SymbolsRequest, ({ path, text }) => session().jury.symbols(path, text));

  handle(protocol.SolveRequest, (context, params) => solve(session(), locating, context, params));
  handle(protocol.TracesRequest, ({ jury }) => latestTraces(jury));
  handle(protocol.TraceRequest, async ({ jury }, { id }) => traceMarkdown(await jury.traces(id)));
  handle(protocol.SkillsRequest, async ({ jury, control }) => jury.skills((await jury.viewCase()).issue, control));
  handle(protocol.DistilRequest, ({ jury, control }, { model }) => jury.distil({ ...control, model }));

  handlePlain(
    protocol.ModelStatusRequest,
    async ({ model }, control) => (await session().jury.modelStatus(model, control)) ?? null,
  );
  handlePlain(protocol.AgentsRequest, () => Promise.resolve(installedAgents()));
  handlePlain(protocol.OpenModelRequest, ({ model }, control) => session().jury.prepare({ model }, control));
  handlePlain(protocol.CheckModelRequest, ({ model }, control) => session().jury.checkModel(model, control));
  handlePlain(protocol.DoctorRequest, async () => ({
    report: doctorReport(await session().jury.diagnose()).join('\n'),
    processId: process.pid,
  }));
  documents.listen(connection);
  connection.listen();
}

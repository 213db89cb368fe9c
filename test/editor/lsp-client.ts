import { spawn } from 'node:child_process';
import { expect, onTestFinished } from 'vitest';
import {
  createProtocolConnection,
  Range,
  type ClientCapabilities,
  type CodeAction,
  type CodeLens,
  type Command,
  type Diagnostic,
  type PublishDiagnosticsParams,
} from 'vscode-languageserver-protocol/node';
import { URI } from 'vscode-uri';
import { CLI } from '../support/folder';

export const MODERN: ClientCapabilities = {
  textDocument: {
    hover: { contentFormat: ['markdown'] },
    codeAction: { codeActionLiteralSupport: { codeActionKind: { valueSet: ['quickfix'] } } },
  },
  workspace: { applyEdit: true, didChangeWatchedFiles: { dynamicRegistration: true } },
};

export const at = (...locations: string[]) => locations.map((id) => ({ id, location: id }));
export const eventually = <T>(probe: () => T) => expect.poll(probe, { timeout: 30_000 });

/** A real `patchjury lsp --stdio`, and as much of an editor as the tests need. */
export async function startServer(initializationOptions = {}, root?: string, capabilities = MODERN, env = {}) {
  const child = spawn(process.execPath, [CLI, 'lsp', '--stdio'], {
    stdio: ['pipe', 'pipe', 'inherit'],
    env: { ...process.env, ...env },
  });
  const connection = createProtocolConnection(child.stdout, child.stdin);
  onTestFinished(() => void child.kill('SIGKILL'));
  // Requests to a server that has died must fail, not wait.
  connection.onClose(() => connection.dispose());
  const published = new Map<string, Diagnostic[]>();
  const registrations: string[] = [];
  connection.onNotification('textDocument/publishDiagnostics', ({ uri, diagnostics }: PublishDiagnosticsParams) => {
    if (diagnostics.length) published.set(uri, diagnostics);
    else published.delete(uri);
  });
  connection.onRequest('client/registerCapability', () => void registrations.push('register'));
  connection.onRequest('client/unregisterCapability', () => void registrations.push('unregister'));
  connection.listen();
  const rootUri = root ? URI.file(root).toString() : null;
  await connection.sendRequest('initialize', { processId: null, rootUri, capabilities, initializationOptions });
  await connection.sendNotification('initialized', {});

  const run = ({ command, arguments: given }: Omit<Command, 'title'>) =>
    connection.sendRequest('workspace/executeCommand', { command, arguments: given });
  const actions = (uri: string, line: number) =>
    connection.sendRequest<CodeAction[]>('textDocument/codeAction', {
      textDocument: { uri },
      range: Range.create(line - 1, 0, line - 1, 0),
      context: { diagnostics: [] },
    });
  return Object.assign(connection, {
    child,
    published,
    registrations,
    run,
    actions,
    /** Such as "debug-output 12", with lines from 1. */
    findings: (uri: string) => published.get(uri)?.map(({ code, range }) => `${code} ${range.start.line + 1}`) ?? [],
    lenses: (uri: string) => connection.sendRequest<CodeLens[]>('textDocument/codeLens', { textDocument: { uri } }),
    hover: (uri: string, line: number) =>
      connection.sendRequest<{ contents: { kind: string; value: string } } | null>('textDocument/hover', {
        textDocument: { uri },
        position: { line: line - 1, character: 9 },
      }),
    async choose(uri: string, line: number, title: RegExp) {
      const offered = await actions(uri, line);
      expect(offered.map((action) => action.title)).toContainEqual(expect.stringMatching(title));
      return run(offered.find((action) => title.test(action.title))!.command!);
    },
    open: (uri: string, text: string) =>
      connection.sendNotification('textDocument/didOpen', { textDocument: { uri, languageId: '', version: 1, text } }),
    type: (uri: string, version: number, text: string) =>
      connection.sendNotification('textDocument/didChange', {
        textDocument: { uri, version },
        contentChanges: [{ text }],
      }),
  });
}

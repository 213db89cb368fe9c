import * as vscode from 'vscode';
import { SERVER_SETTINGS, serverEnvironment } from './server-connection';

/** This API came with VS Code 1.101, which is later than the oldest that the extension runs in. Some forks lack it. */
interface McpApi {
  McpStdioServerDefinition?: new (
    label: string,
    command: string,
    args: string[],
    env: Record<string, string>,
    version: string,
  ) => object;
  lm?: {
    registerMcpServerDefinitionProvider?: (
      id: string,
      provider: { onDidChangeMcpServerDefinitions: vscode.Event<void>; provideMcpServerDefinitions: () => object[] },
    ) => vscode.Disposable;
  };
}

/** Offers `patchjury mcp` to the editor's agents, for the folders of this window. The editor starts it. */
export function registerMcpServer(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): vscode.Disposable {
  const { McpStdioServerDefinition: Definition, lm } = vscode as unknown as McpApi;
  if (!Definition || !lm?.registerMcpServerDefinitionProvider) {
    log.info('This editor takes no MCP servers from extensions. Add "patchjury mcp" to its own configuration.');
    return vscode.Disposable.from();
  }
  const provideMcpServerDefinitions = (): object[] => {
    const folders = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
    if (folders.length === 0) return [];
    const settings = vscode.workspace.getConfiguration('patchjury');
    const args = [
      context.asAbsolutePath('dist/cli.js'),
      'mcp',
      ...folders.flatMap(({ uri }) => ['--repo', uri.fsPath]),
      ...['device', 'verifier'].flatMap((name) => {
        const value = settings.get<string>(name);
        return value ? [`--${name}`, value] : [];
      }),
    ];
    // The editor's own binary serves as Node, so none need be installed.
    const env = { ...serverEnvironment(settings.get<string>('onnxRuntime')), ELECTRON_RUN_AS_NODE: '1' };
    const { version } = context.extension.packageJSON as { version: string };
    return [new Definition('Patchjury', process.execPath, args, env, version)];
  };
  const changed = new vscode.EventEmitter<void>();
  const provider = { onDidChangeMcpServerDefinitions: changed.event, provideMcpServerDefinitions };
  const registration = lm.registerMcpServerDefinitionProvider('patchjury', provider);
  log.info("The MCP server is offered to the editor's agents.");
  return vscode.Disposable.from(
    registration,
    changed,
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (SERVER_SETTINGS.some((name) => change.affectsConfiguration(`patchjury.${name}`))) changed.fire();
    }),
  );
}

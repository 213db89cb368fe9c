import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import {
  CloseAction,
  ErrorAction,
  ErrorCodes,
  LanguageClient,
  ResponseError,
  State,
  TransportKind,
  WorkDoneProgress,
  type RequestType,
  type WorkDoneProgressParams,
} from 'vscode-languageclient/node';
import {
  CaseChanged,
  EditorChatRequest,
  EditorModelRequest,
  SCHEME,
  SERVER_ENVIRONMENT,
  type Commands,
  type DeviceChoice,
  type InitializationOptions,
} from '../server/protocol';
import { askEditorModel, describeEditorModel } from './solve/editor-models';
import { withoutContent } from './ui/log';
import { workspaceStorageOf } from './workspace-storage';

export interface RequestControl {
  token?: vscode.CancellationToken;
  onProgress?: (message: string) => void;
}

export interface ServerEvents {
  /** The user chose a lens or a code action. */
  onCommand: (name: keyof Commands, argument: unknown) => Promise<unknown>;
  /** Work that is still under way has changed the case of this folder. */
  onCaseChange: (folder: string) => void;
  /** Its findings went with it. `isHopeless` once starting it again would only lead to another crash. */
  onCrash: (isHopeless: boolean) => void;
}

/** The settings that a server reads only as it starts. */
export const SERVER_SETTINGS = ['device', 'verifier', 'locate.encoder', 'onnxRuntime'];

export function serverEnvironment(runtime?: string): Record<string, string> {
  return { ...SERVER_ENVIRONMENT, ...(runtime && { PATCHJURY_ONNXRUNTIME: runtime }) };
}

const CRASH_MEMORY_MS = 180_000;
const RESTART_AFTER_MS = 500;
const CRASHES_BEFORE_WASM = 2;
const CRASHES_BEFORE_GIVING_UP = 4;

/** The language server. It starts on the first request, and again on the first one after a crash. */
export class ServerConnection {
  /** Whether a server that starts now takes up reviewing the user's changes. */
  reviewsChanges = false;
  private starting?: Promise<LanguageClient>;
  private stopping: Promise<unknown> = Promise.resolve();
  private readonly retired = new WeakSet<LanguageClient>();
  private crashes: number[] = [];

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
    private readonly events: ServerEvents,
  ) {}

  get isStarted(): boolean {
    return this.starting !== undefined;
  }

  async request<P extends WorkDoneProgressParams, R>(
    type: RequestType<P, R, void>,
    params: P,
    { token, onProgress }: RequestControl = {},
  ): Promise<R> {
    const client = await (this.starting ??= this.start());
    const workDoneToken = randomUUID();
    const progress = client.onProgress(WorkDoneProgress.type, workDoneToken, (update) => {
      if (update.kind === 'report' && update.message) onProgress?.(update.message);
    });
    try {
      return await client.sendRequest<R>(type.method, { ...params, workDoneToken }, ...(token ? [token] : []));
    } catch (error) {
      if (client.state === State.Running && !isConnectionLoss(error)) throw error;
      const what = this.retired.has(client)
        ? 'was restarted for a change of settings or trust'
        : 'stopped unexpectedly';
      throw new Error(`The Patchjury server ${what}. Nothing is lost; please try again.`, { cause: error });
    } finally {
      progress.dispose();
    }
  }

  /** A request that is made from now on goes to a new server. One that is slow to end is killed by its client. */
  async stop(): Promise<void> {
    const { starting } = this;
    this.starting = undefined;
    const stopped = starting?.then((client) => {
      this.retired.add(client);
      return client.dispose();
    });
    await (this.stopping = Promise.allSettled([this.stopping, stopped]));
  }

  private async start(): Promise<LanguageClient> {
    // Two clients cannot hold the server's commands at once.
    await this.stopping;
    const settings = vscode.workspace.getConfiguration('patchjury');
    const initializationOptions: InitializationOptions = {
      device: settings.get<DeviceChoice>('device'),
      verifier: settings.get<string>('verifier') || undefined,
      encoder: settings.get<string>('locate.encoder')?.trim() || undefined,
      storage: (workspaceStorageOf(this.context) ?? this.context.globalStorageUri).fsPath,
      reviewChanges: this.reviewsChanges,
    };
    const runtime = this.keepsCrashing() ? 'wasm' : settings.get<string>('onnxRuntime');
    const env = {
      ...editorsProxy(),
      ...process.env,
      ...serverEnvironment(runtime),
      PATCHJURY_UNTRUSTED: vscode.workspace.isTrusted ? '' : '1',
    };
    const server = {
      module: this.context.asAbsolutePath('dist/cli.js'),
      args: ['lsp'],
      transport: TransportKind.stdio,
      options: { env, cwd: this.context.extensionPath },
    };
    const client = new LanguageClient('patchjury', 'Patchjury', server, {
      initializationOptions,
      outputChannel: this.log,
      traceOutputChannel: withoutContent(this.log),
      documentSelector: [{ scheme: SCHEME }, { scheme: 'file' }],
      middleware: { executeCommand: (name, [argument]) => this.events.onCommand(name as keyof Commands, argument) },
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => {
          if (this.retired.has(client)) return { action: CloseAction.DoNotRestart, handled: true };
          this.crashes.push(Date.now());
          this.starting = undefined;
          // The old client must first give up its commands.
          setTimeout(() => this.events.onCrash(this.recentCrashes() >= CRASHES_BEFORE_GIVING_UP), RESTART_AFTER_MS);
          return {
            action: CloseAction.DoNotRestart,
            handled: true,
            message: 'The server stopped.',
          };
        },
      },
    });
    client.onRequest(EditorModelRequest, describeEditorModel);
    client.onRequest(EditorChatRequest, askEditorModel);
    client.onNotification(CaseChanged, ({ folder }) => this.events.onCaseChange(folder));
    try {
      await client.start();
      this.log.info(`The server has started, with ${initializationOptions.verifier ?? 'the verifier that ships'}.`);
      return client;
    } catch (error) {
      this.starting = undefined;
      throw error;
    }
  }

  /** A native library that takes the process down cannot be caught inside it, so it is avoided from out here. */
  private keepsCrashing(): boolean {
    const keepsCrashing = this.recentCrashes() >= CRASHES_BEFORE_WASM;
    if (keepsCrashing) this.log.warn('The server keeps stopping, so it now runs the verifier on WebAssembly.');
    return keepsCrashing;
  }

  private recentCrashes(): number {
    this.crashes = this.crashes.filter((time) => Date.now() - time < CRASH_MEMORY_MS);
    return this.crashes.length;
  }
}

function isConnectionLoss(error: unknown): boolean {
  const codes: number[] = [
    ErrorCodes.PendingResponseRejected,
    ErrorCodes.MessageWriteError,
    ErrorCodes.ConnectionInactive,
  ];
  return error instanceof ResponseError && codes.includes(error.code);
}

/** The editor's own proxy, for a server whose environment names none. A workspace cannot set it. */
function editorsProxy(): Record<string, string> {
  const settings = vscode.workspace.getConfiguration('http');
  const proxy = settings.inspect<string>('proxy')?.globalValue;
  const exempt = settings.inspect<string[]>('noProxy')?.globalValue?.join();
  return { ...(proxy && { HTTP_PROXY: proxy, HTTPS_PROXY: proxy }), ...(exempt && { NO_PROXY: exempt }) };
}

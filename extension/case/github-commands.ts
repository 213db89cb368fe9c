import * as vscode from 'vscode';
import { RemotesRequest, type CaseView } from '../../server/protocol';
import { VIEW_ID, type CaseModel } from './case-model';
import { fetchIssue, issueAddress, SignInMayHelp, type IssueAddress } from './github-issue';
import { forNotification } from '../ui/plain-text';
import { withProgress } from '../ui/progress';

// GitHub has no narrower scope that reads the issues of a private repository.
const SCOPES = ['repo'];

export async function setIssueFromGitHub(model: CaseModel, given?: unknown): Promise<CaseView | undefined> {
  const box = { title: 'Read the issue from GitHub', prompt: "The issue's number or URL.", ignoreFocusOut: true };
  const text = typeof given === 'string' ? given : await vscode.window.showInputBox(box);
  if (text === undefined) return undefined;
  const issue = await readSigningIn(issueAddress(text, await model.ask(RemotesRequest, {}), enterpriseSite()));
  return issue === undefined ? undefined : model.edit({ issue });
}

/** A workspace can set this too. Its value must neither be sent a token nor have its own token sent elsewhere. */
function enterpriseSite(): string | undefined {
  const settings = vscode.workspace.getConfiguration('github-enterprise');
  const own = settings.inspect<string>('uri')?.globalValue;
  return settings.get('uri') === own ? own : undefined;
}

/** Asks to sign in only once GitHub has refused. */
async function readSigningIn(address: IssueAddress): Promise<string | undefined> {
  const session = (
    options: vscode.AuthenticationGetSessionOptions,
  ): Thenable<vscode.AuthenticationSession | undefined> =>
    vscode.authentication.getSession(address.provider, SCOPES, options);
  const existing = await session({ silent: true }).then(undefined, () => undefined);
  try {
    return await read(address, existing?.accessToken);
  } catch (error) {
    if (!(error instanceof SignInMayHelp)) throw error;
    if (!(await vscode.window.showErrorMessage(forNotification(error.message), 'Sign In'))) return undefined;
    const fresh = await session(existing ? { forceNewSession: true } : { createIfNone: true });
    return read(address, fresh?.accessToken);
  }
}

async function read(address: IssueAddress, token?: string): Promise<string | undefined> {
  const [cancellation, abort] = [new vscode.CancellationTokenSource(), new AbortController()];
  cancellation.token.onCancellationRequested(() => abort.abort());
  try {
    const where = { title: `Reading ${address.project}#${address.number}`, viewId: VIEW_ID };
    return await withProgress(where, cancellation, () => fetchIssue(address, token, abort.signal));
  } catch (error) {
    if (abort.signal.aborted) return undefined;
    throw error;
  }
}

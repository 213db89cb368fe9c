import * as vscode from 'vscode';
import { LSPErrorCodes, ResponseError } from 'vscode-languageclient';
import { forNotification } from './plain-text';
import type { RequestControl } from '../server-connection';

// Most work is done sooner, and needs no more than the view's own progress bar.
const NOTIFY_AFTER_MS = 1000;

/** Shows work in a view's bar and, if it lasts, in a notification with Cancel. With no view, it stays in the status bar. */
export async function withProgress<T>(
  { title, viewId }: { title: string; viewId?: string },
  cancellation: vscode.CancellationTokenSource,
  work: (control: RequestControl) => Promise<T>,
): Promise<T> {
  let notification: vscode.Progress<{ message: string }> | undefined;
  let latest = { message: '' };
  const result = work({
    token: cancellation.token,
    onProgress: (message) => {
      latest = { message: forNotification(message) };
      notification?.report(latest);
    },
  });
  const settled = Promise.allSettled([result]);
  if (viewId) void vscode.window.withProgress({ location: { viewId } }, () => settled);
  const location = viewId ? vscode.ProgressLocation.Notification : vscode.ProgressLocation.Window;
  const timer = setTimeout(() => {
    void vscode.window.withProgress({ location, title, cancellable: true }, (progress, token) => {
      notification = progress;
      progress.report(latest);
      token.onCancellationRequested(() => {
        cancellation.cancel();
      });
      return settled;
    });
  }, NOTIFY_AFTER_MS);
  try {
    return await result;
  } finally {
    clearTimeout(timer);
  }
}

export function isCancellation(error: unknown): boolean {
  return error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled;
}

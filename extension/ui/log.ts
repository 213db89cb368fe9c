import type * as vscode from 'vscode';

/** A trace of the protocol prints whole messages, with keys, issues and code. Only their names are let through. */
export function withoutContent(log: vscode.LogOutputChannel): vscode.LogOutputChannel {
  const trace = (message: string): void => {
    const [name] = /^(Sending|Received) \w+ '[^'\n]*'( in \d+ms)?/.exec(message) ?? [];
    if (name) log.trace(name);
  };
  return Object.create(log, { trace: { value: trace } }) as vscode.LogOutputChannel;
}

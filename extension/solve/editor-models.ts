import * as vscode from 'vscode';
import type { ChatRequest, EditorReply, Fault, Message } from '../../server/protocol';
import { messageOf } from '../ui/plain-text';

const JUSTIFICATION =
  'Patchjury sends the issue, the patches and the code that its agents read, to write and judge fixes.';

export function editorModelName({ vendor, id }: vscode.LanguageModelChat): string {
  return `${vendor}/${id}`;
}

/** Only the named vendor is woken. */
async function find(name: string): Promise<vscode.LanguageModelChat | undefined> {
  const models = await vscode.lm.selectChatModels({ vendor: name.split('/')[0] });
  return models.find((model) => editorModelName(model) === name);
}

export async function describeEditorModel({ name }: { name: string }): Promise<{ contextTokens?: number } | null> {
  const model = await find(name);
  return model ? { contextTokens: model.maxInputTokens || undefined } : null;
}

export async function askEditorModel(
  { name, messages, tools, temperature }: ChatRequest & { name: string },
  token: vscode.CancellationToken,
): Promise<EditorReply> {
  try {
    const model = await find(name);
    if (!model) throw vscode.LanguageModelError.NotFound('it is no longer offered');
    const options = {
      justification: JUSTIFICATION,
      tools: tools.map(({ parameters, ...tool }) => ({ ...tool, inputSchema: parameters })),
      modelOptions: temperature === undefined ? {} : { temperature },
    };
    const { stream } = await model.sendRequest(toEditorMessages(messages), options, token);
    let text = '';
    const calls: { id: string; name: string; input: unknown }[] = [];
    for await (const part of stream) {
      // VS Code does not always pass a cancel on to the provider.
      if (token.isCancellationRequested) break;
      if (part instanceof vscode.LanguageModelTextPart) text += part.value;
      if (part instanceof vscode.LanguageModelToolCallPart)
        calls.push({ id: part.callId, name: part.name, input: part.input });
    }
    return { reply: { text, calls } };
  } catch (error) {
    const [fault, cause, mend] = faultOf(error);
    return { fault, message: `editor:${name} ${cause} (${messageOf(error).slice(0, 240)}). ${mend}` };
  }
}

/** VS Code has no system role, and takes the results of one turn's calls in one message of the user's. */
function toEditorMessages(messages: readonly Message[]): vscode.LanguageModelChatMessage[] {
  const converted: vscode.LanguageModelChatMessage[] = [];
  let results: vscode.LanguageModelToolResultPart[] = [];
  for (const [index, message] of messages.entries()) {
    const text = new vscode.LanguageModelTextPart(message.text);
    if (message.role === 'tool') {
      results.push(new vscode.LanguageModelToolResultPart(message.callId, [text]));
      if (messages[index + 1]?.role === 'tool') continue;
      converted.push(vscode.LanguageModelChatMessage.User(results));
      results = [];
    } else if (message.role === 'assistant') {
      const calls = message.calls.map(
        ({ id, name, input }) =>
          new vscode.LanguageModelToolCallPart(id, name, typeof input === 'object' && input ? input : {}),
      );
      converted.push(
        vscode.LanguageModelChatMessage.Assistant(message.text || calls.length === 0 ? [text, ...calls] : calls),
      );
    } else converted.push(vscode.LanguageModelChatMessage.User([text]));
  }
  return converted;
}

/** Only three faults have codes. Providers tell of the rest in their own words. */
function faultOf(error: unknown): [fault: Fault, cause: string, mend: string] {
  const code = error instanceof vscode.LanguageModelError ? error.code : undefined;
  const words = `${error instanceof Error ? error.name : ''} ${messageOf(error)}`;
  if (code === 'NoPermissions')
    return [
      'unauthorized',
      'may not be used by Patchjury',
      'Allow it when VS Code asks, or under Accounts, Manage Language Model Access.',
    ];
  if (code === 'NotFound') return ['refused', 'was not found', 'Sign in to its provider, or choose another model.'];
  if (/rate.?limit|too many requests/i.test(words))
    return ['rate-limit', 'is at its rate limit', 'Try again later, or ask for fewer candidates.'];
  if (code === 'Blocked' || /quota/i.test(words))
    return ['refused', 'is blocked, or its quota is used up', 'Check your plan, or choose another model.'];
  if (/token limit|context (length|window)|too many tokens|prompt is too long/i.test(words))
    return [
      'context',
      'cannot fit the prompt in its context window',
      'Choose a model with a larger one, or shorten the issue.',
    ];
  return ['server', 'failed', 'Try again later, or choose another model.'];
}

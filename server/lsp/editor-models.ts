import { CancellationTokenSource, type Connection } from 'vscode-languageserver';
import { InputError, ModelError, type EditorModels } from '../../core';
import { EditorChatRequest, EditorModelRequest } from '../protocol';

/** The provider `editor`: the client is asked for each reply. */
export function editorModels(connection: Connection): EditorModels {
  return async (name) => {
    const found = await connection.sendRequest(EditorModelRequest, { name }).catch(() => null);
    if (!found)
      throw new InputError(`The editor has no model ${name} now. Sign in to its provider, or choose another model.`);
    return {
      contextTokens: found.contextTokens,
      async send(request, { signal }) {
        const cancellation = new CancellationTokenSource();
        const cancel = (): void => cancellation.cancel();
        signal.addEventListener('abort', cancel);
        try {
          const answer = await connection.sendRequest(EditorChatRequest, { ...request, name }, cancellation.token);
          if ('fault' in answer) throw new ModelError(answer.fault, answer.message);
          return answer.reply;
        } finally {
          signal.removeEventListener('abort', cancel);
        }
      },
    };
  };
}

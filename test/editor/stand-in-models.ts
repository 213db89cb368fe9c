// An extension that offers VS Code some language models, as Copilot does.
import { writeFileSync } from 'node:fs';
import * as vscode from 'vscode';

const MODELS = ['Fixer', 'Spent', 'Denied', 'Slow'].map((name) => ({
  id: name.toLowerCase(),
  name,
  family: 'stand-in',
  version: '1',
  maxInputTokens: 64_000,
  maxOutputTokens: 4000,
  capabilities: { toolCalling: true },
}));

export function activate({ extensionPath }: vscode.ExtensionContext) {
  const note = (name: string) => writeFileSync(`${extensionPath}/${name}`, '');
  // The types are those of the oldest VS Code that Patchjury supports, which lacks this.
  (vscode.lm as any).registerLanguageModelChatProvider('stand-in', {
    provideLanguageModelChatInformation: () => MODELS,
    provideTokenCount: () => Promise.resolve(1),
    async provideLanguageModelChatResponse(
      { id }: { id: string },
      messages: vscode.LanguageModelChatMessage[],
      { tools = [] }: vscode.LanguageModelChatRequestOptions,
      progress: vscode.Progress<unknown>,
      token: vscode.CancellationToken,
    ) {
      if (id === 'spent') throw vscode.LanguageModelError.Blocked('Monthly allowance reached');
      if (id === 'denied') throw vscode.LanguageModelError.NoPermissions('The user declined');
      if (id === 'slow') {
        note('asked');
        await new Promise((resolve) => token.onCancellationRequested(resolve));
        return note('cancelled');
      }
      const call = (name: string, input: object) => {
        if (!tools.some((tool) => tool.name === name && tool.inputSchema)) throw new Error(`${name} is not offered`);
        progress.report(new vscode.LanguageModelToolCallPart(`${name}-1`, name, input));
      };
      const viewed = messages.at(-1)!.content.find((part) => part instanceof vscode.LanguageModelToolResultPart);
      if (viewed?.callId !== 'view-1') return call('view', { path: 'shop/cart.py' });
      const [old_str] = /return .*voucher.*/.exec((viewed.content[0] as vscode.LanguageModelTextPart).value)!;
      call('edit', { path: 'shop/cart.py', old_str, new_str: 'return subtotal - min(self.voucher, subtotal)' });
      call('submit', { diagnosis: 'A voucher is worth at most the goods.' });
    },
  });
}

// An extension that offers VS Code a language model, as Copilot does. A word in the prompt makes it fail.
import { writeFileSync } from 'node:fs';
import * as vscode from 'vscode';

const MODEL = {
  id: 'fixer',
  name: 'Fixer',
  family: 'stand-in',
  version: '1',
  maxInputTokens: 64_000,
  maxOutputTokens: 4000,
  capabilities: { toolCalling: true },
};

export function activate({ extensionPath }: vscode.ExtensionContext) {
  // The types are those of the oldest VS Code that Patchjury supports, which lacks this.
  const lm = vscode.lm as unknown as { registerLanguageModelChatProvider(vendor: string, provider: object): void };
  lm.registerLanguageModelChatProvider('stand-in', {
    provideLanguageModelChatInformation: () => [MODEL],
    provideTokenCount: () => Promise.resolve(1),
    async provideLanguageModelChatResponse(
      _: unknown,
      messages: vscode.LanguageModelChatMessage[],
      { tools = [] }: vscode.LanguageModelChatRequestOptions,
      progress: vscode.Progress<unknown>,
    ) {
      const says = (word: string) =>
        messages.some(({ content }) => content.some((part) => 'value' in part && part.value.includes(word)));
      if (says('ACT_SPENT')) throw vscode.LanguageModelError.Blocked('Monthly allowance reached');
      if (says('ACT_DENIED')) throw vscode.LanguageModelError.NoPermissions('The user declined');
      if (says('ACT_SILENT')) await new Promise(() => writeFileSync(`${extensionPath}/silent`, ''));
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

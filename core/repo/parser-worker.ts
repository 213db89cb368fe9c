import type { Diagnostic, Workspace } from '@astral-sh/ruff-wasm-nodejs';
import { serve } from '../support/thread';
import type { ParserRequest, SyntaxFault } from './syntax';

// What Python's compiler refuses though it parses, such as a `return` outside a function.
const REFUSED = 'F404 F406 F407 F621 F622 F701 F702 F704 F706 F707 PLE0115 PLE0117 PLE0118 PLE1142 PLE1700';
let ruff: Workspace | undefined;

async function inPython(text: string): Promise<SyntaxFault[]> {
  const { Workspace, PositionEncoding } = await import('./ruff-sdk');
  ruff ??= new Workspace({ 'target-version': 'py314', lint: { select: REFUSED.split(' ') } }, PositionEncoding.Utf16);
  return (ruff.check(text) as Diagnostic[]).map(({ message, start_location }) => ({
    line: start_location.row,
    message,
  }));
}

async function inScript(path: string, text: string): Promise<SyntaxFault[]> {
  const { ts } = await import('./typescript-sdk');
  const options = { allowJs: true, noLib: true, noResolve: true, types: [], jsx: ts.JsxEmit.Preserve };
  const file = ts.createSourceFile(path, text, ts.ScriptTarget.Latest);
  const host = { ...ts.createCompilerHost(options), getSourceFile: () => file };
  return ts
    .createProgram([path], options, host)
    .getSyntacticDiagnostics(file)
    .map(({ start, messageText }) => ({
      line: file.getLineAndCharacterOfPosition(start).line + 1,
      message: ts.flattenDiagnosticMessageText(messageText, ' '),
    }));
}

serve(({ grammar, path, text }: ParserRequest) => (grammar === 'python' ? inPython(text) : inScript(path, text)));

import {
  CodeActionKind,
  MarkupKind,
  Range,
  type ClientCapabilities,
  type CodeAction,
  type Connection,
  type TextDocuments,
} from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { Finding } from '../../core';
import { actionsOf } from './actions';
import type { Board, Sheet } from './board';
import { diagnosticOf, hoverText, rangeOf } from './finding-text';

/** Hovers, lenses and code actions. They only read the board, so they cost nothing where it is empty. */
export function serveFeatures(
  connection: Connection,
  documents: TextDocuments<TextDocument>,
  board: Board,
  client: ClientCapabilities,
): void {
  /** Between an edit and its review, the findings are on the wrong lines. */
  const currentSheet = (uri: string): Sheet | undefined => {
    const sheet = board.sheetOf(uri);
    return sheet?.version === undefined || sheet.version === documents.get(uri)?.version ? sheet : undefined;
  };

  connection.onHover(({ textDocument: { uri }, position: { line } }) => {
    const findings = currentSheet(uri)?.findings.filter((finding) => {
      const { start, end } = rangeOf(finding);
      return start.line <= line && line <= end.line;
    });
    const readsMarkdown = client.textDocument?.hover?.contentFormat?.includes(MarkupKind.Markdown);
    const kind = readsMarkdown ? MarkupKind.Markdown : MarkupKind.PlainText;
    return findings?.length ? { contents: hoverText(findings, kind) } : null;
  });

  connection.onCodeLens(({ textDocument: { uri } }) => {
    const sheet = currentSheet(uri);
    return (sheet ? actionsOf(uri, sheet) : []).map(({ command, finding }) => {
      const line = finding ? rangeOf(finding).start.line : 0;
      return { range: Range.create(line, 0, line, 0), command };
    });
  });

  connection.onCodeAction(({ textDocument: { uri }, range, context: { only } }) => {
    const sheet = currentSheet(uri);
    if (!sheet || (only && !only.includes(CodeActionKind.QuickFix))) return [];
    const actions = actionsOf(uri, sheet).filter(({ finding }) => !finding || touches(finding, range));
    if (!client.textDocument?.codeAction?.codeActionLiteralSupport) return actions.map(({ command }) => command);
    const document = documents.get(uri);
    const here = sheet.findings.filter((finding) => touches(finding, range));
    return actions.map(({ command, finding, isFix }): CodeAction => ({
      title: command.title,
      kind: CodeActionKind.QuickFix,
      command,
      // An action that names no diagnostic is left out of the Problems panel.
      diagnostics: (finding ? [finding] : here).map((one) => diagnosticOf(one, document)),
      isPreferred: isFix,
    }));
  });
}

function touches({ line, endLine }: Finding, { start, end }: Range): boolean {
  return line - 1 <= end.line && start.line <= Math.max(line, endLine) - 1;
}

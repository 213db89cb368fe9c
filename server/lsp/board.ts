import type { ClientCapabilities, Connection, TextDocuments } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import type { RankedCandidate } from '../../core';
import { diagnosticOf, type PlacedFinding } from './finding-text';

/** What is known of one document. */
export interface Sheet {
  /** The workspace folder, whose repository keeps the dismissals. */
  folder: string;
  findings: PlacedFinding[];
  /** Present on the documents of a candidate. */
  candidate?: RankedCandidate & { isRevised: boolean };
  /** The same findings are on an identical candidate, so these are published only while the document is open. */
  isRepeat?: boolean;
  /** The version of the open file that was reviewed. */
  version?: number;
}

type Owner = 'case' | 'changes';

/** The findings on every document. It publishes them as diagnostics, and the other features read them from here. */
export class Board {
  private readonly sheets: Record<Owner, Map<string, Sheet>> = { case: new Map(), changes: new Map() };

  constructor(
    private readonly connection: Connection,
    private readonly documents: TextDocuments<TextDocument>,
    private readonly client: ClientCapabilities,
  ) {
    // Columns need the text, which arrives when a candidate is opened and, after a fix, later than its new findings.
    documents.onDidChangeContent(({ document }) => {
      const sheet = this.sheetOf(document.uri);
      if (sheet?.candidate && sheet.findings.length) this.publish([normalUri(document.uri)]);
    });
    documents.onDidClose(({ document }) => {
      if (this.sheetOf(document.uri)?.isRepeat) this.publish([normalUri(document.uri)]);
    });
  }

  sheetOf(uri: string): Sheet | undefined {
    const key = normalUri(uri);
    return this.sheets.case.get(key) ?? this.sheets.changes.get(key);
  }

  /** Replaces all that the owner had shown. */
  show(owner: Owner, sheets: Map<string, Sheet>): void {
    const earlier = this.sheets[owner];
    this.sheets[owner] = sheets;
    if (earlier.size + sheets.size === 0) return;
    this.publish(new Set([...earlier, ...sheets].filter(([, { findings }]) => findings.length).map(([uri]) => uri)));
    if (this.client.workspace?.codeLens?.refreshSupport) {
      this.connection.sendRequest('workspace/codeLens/refresh').catch(() => undefined);
    }
  }

  private publish(uris: Iterable<string>): void {
    const open = new Map(this.documents.all().map((document) => [normalUri(document.uri), document]));
    for (const uri of uris) {
      const [sheet, document] = [this.sheetOf(uri), open.get(uri)];
      const findings = sheet && (document || !sheet.isRepeat) ? sheet.findings : [];
      const diagnostics = findings.map((finding) => diagnosticOf(finding, document));
      void this.connection.sendDiagnostics({ uri: document?.uri ?? uri, version: sheet?.version, diagnostics });
    }
  }
}

/** Editors differ in what they percent-encode. */
export function normalUri(uri: string): string {
  return URI.parse(uri).toString();
}

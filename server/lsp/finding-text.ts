import {
  DiagnosticSeverity,
  MarkupKind,
  Range,
  uinteger,
  type Diagnostic,
  type DiagnosticRelatedInformation,
  type MarkupContent,
} from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { Finding, Severity } from '../../core';

/** A finding, with its related locations turned into documents. */
export interface PlacedFinding extends Finding {
  relatedInformation?: DiagnosticRelatedInformation[];
}

const LEVELS: Record<Severity, DiagnosticSeverity> = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
};
// A whole file under squiggles hides every other finding in it.
const MOST_LINES_UNDERLINED = 6;

export function placed(finding: Finding, uriOf: (file: string) => string): PlacedFinding {
  const relatedInformation = finding.related?.map(({ file, line, message }) => ({
    location: { uri: uriOf(file), range: Range.create(Math.max(line - 1, 0), 0, Math.max(line - 1, 0), 0) },
    message,
  }));
  return { ...finding, relatedInformation };
}

export function rangeOf({ line, endLine }: Finding, document?: TextDocument): Range {
  const first = Math.max(line - 1, 0);
  const last = endLine - line >= MOST_LINES_UNDERLINED ? first : Math.max(endLine - 1, first);
  const textOf = (index: number): string | undefined => document?.getText(Range.create(index, 0, index + 1, 0));
  const indent = Math.max(textOf(first)?.search(/\S/) ?? 0, 0);
  // A column past the end of a line means its end.
  return Range.create(first, indent, last, textOf(last)?.replace(/[\r\n]+$/, '').length ?? uinteger.MAX_VALUE);
}

export function diagnosticOf(finding: PlacedFinding, document?: TextDocument): Diagnostic {
  return {
    range: rangeOf(finding, document),
    severity: LEVELS[finding.severity],
    source: finding.model === undefined ? 'Patchjury' : 'Patchjury (model)',
    code: finding.rule,
    message: finding.model === undefined ? finding.message : `${finding.model} says: ${finding.message}`,
    relatedInformation: finding.relatedInformation,
  };
}

/** The message is left to the diagnostic, which editors show beside the hover. */
export function hoverText(findings: readonly Finding[], kind: MarkupKind): MarkupContent {
  const sections = findings.map(({ rule, criterion, evidence, related = [], model }) => {
    const origin = model === undefined ? '' : `. It is the opinion of ${model}, and only its line was checked.`;
    const heading = `${rule}: counts against ${criterion.replace('-', ' ')}${origin}`;
    const body = [evidence, ...related.map(({ file, line, message }) => `${file}:${line}: ${message}`)].join('\n');
    return kind === MarkupKind.Markdown ? `${escaped(heading)}\n\n${fenced(body)}` : `${heading}\n${body}`;
  });
  return { kind, value: sections.join('\n\n') };
}

function escaped(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[!-/:-@[-`{-~]/g, '\\$&');
}

/** The fence is longer than any in the text, so nothing in it is read as Markdown. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}

import { readHeaderName, splitGitNames, withoutKnownPrefix } from '../patch/header-paths';
import { isCredentialFile, isPackagesLink, packagesFolderOf } from '../patch/setup-files';
import { redact, REDACTED } from '../support/redact';

// Stores may hold a worktree's setup inside its patches, and inside all that a model was shown of them.

/** The heading under which a judge is shown a file. */
const SHOWN_HEADING = /^(?:add|delete|modify|rename|copy) (?:(.+) to )?(.+?)(?: \(binary\))?$/;
const END_OF_PATCH = /^(<\/[\w-]+>|`{3,})\s*$/;
const FOUND_IN_FILE = /^(?:\.\/)?([^\s:]+):/;

/** `text` is the file's part of a patch. A link's is its target. */
export function isSetup(path: string, text: string): boolean {
  const lines = text.split('\n');
  const target = /^\s*\d* ?\+(?!\+\+ )(.*)/m.exec(text)?.[1];
  // A judge is not shown the mode, and a link is one line that is a path.
  const isLink = / 120000$/m.test(text) || (lines.length < 5 && /^(\.\.)?\/\S+$/.test(target ?? ''));
  return (
    isCredentialFile(path, text) || packagesFolderOf(path) !== undefined || (isLink && isPackagesLink(path, target))
  );
}

/** Cleans the texts of one record before they leave the store. */
export class Outgoing {
  private readonly secrets = new Set<string>();

  /** Leaves out credential files and installed packages wherever the text shows them as a patch or as search results. */
  withoutSetup(text: string): string {
    const lines = text.split('\n');
    const sections: { paths: string[]; lines: string[] }[] = [];
    let isInGitHeader = false;
    for (const [index, line] of lines.entries()) {
      const paths: string[] | undefined =
        isInGitHeader && line.startsWith('--- ') ? undefined : pathsAt(line, lines[index + 1] ?? '');
      isInGitHeader = line.startsWith('diff --git ') || (isInGitHeader && !line.startsWith('@@'));
      if (paths || sections.length === 0 || END_OF_PATCH.test(line)) sections.push({ paths: paths ?? [], lines: [] });
      sections.at(-1)?.lines.push(line);
    }
    const kept = sections.flatMap((section) => {
      const whole = section.lines.join('\n');
      if (!section.paths.some((path) => isSetup(path, whole)))
        return section.lines.map((line) => this.unlessFound(line));
      this.remember(whole);
      return [];
    });
    return kept.join('\n');
  }

  /** Notes the secrets of a text that is left out, as a model may have repeated them elsewhere. */
  remember(text: string): void {
    const wordsOf = (some: string): string[] => some.match(/[^\s=:"',;+][^\s=:"',;]{5,}/g) ?? [];
    const harmless = new Set(wordsOf(redact(text)));
    for (const word of wordsOf(text)) if (!harmless.has(word)) this.secrets.add(word);
  }

  /** Call it once `withoutSetup` has seen every text. */
  withoutSecrets(text: string): string {
    return [...this.secrets].reduce((rest, secret) => rest.replaceAll(secret, REDACTED), redact(text));
  }

  private unlessFound(line: string): string {
    const [prefix, path] = FOUND_IN_FILE.exec(line) ?? [];
    if (!prefix || !path || !/^\S+?:(\d+[:-]|\S)/.test(line) || !isCredentialFile(path, line)) return line;
    this.remember(line.slice(prefix.length).replace(/^\d+[:-] ?/, ''));
    return prefix + REDACTED;
  }
}

/** One text, without setup and without secrets. */
export function outgoingText(text: string): string {
  const outgoing = new Outgoing();
  return outgoing.withoutSecrets(outgoing.withoutSetup(text));
}

/** The paths of the file whose part of a patch starts at this line. */
function pathsAt(line: string, next: string): string[] | undefined {
  if (line.startsWith('diff --git ')) return splitGitNames(line.slice(11).trimEnd())?.map(withoutKnownPrefix) ?? [];
  if (line.startsWith('--- ') && next.startsWith('+++ '))
    return [line, next].map((one) => withoutKnownPrefix(readHeaderName(one.slice(4)).name));
  const enveloped = /^\*\*\* (?:Add|Update|Delete) File: (.+)/.exec(line)?.[1];
  if (enveloped) return [enveloped.trim()];
  const [, from, to] = (next.startsWith('@@') ? SHOWN_HEADING.exec(line) : null) ?? [];
  return to === undefined ? undefined : [from ?? to, to];
}

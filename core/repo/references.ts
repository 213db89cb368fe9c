import { posix } from 'node:path';
import { languageOf, roleOf } from '../patch/file-roles';
import type { CodeFile } from './code-file';
import type { Codebase } from './codebase';
import { hasWord, occurrences } from './words';
import { isScript, namesIn, type Import } from './imports';

export interface SymbolName {
  /** Its module still has a default export, which those who imported it as the default now get. */
  hasSuccessor?: boolean;
  path: string;
  name: string;
  owner?: string;
}

export interface Use {
  file: CodeFile;
  line: number;
  /** The name that it goes by there. */
  name: string;
  kind: 'import' | 'call' | 'mention';
  /** False where it may be another thing of the same name. */
  certain: boolean;
}

const CONSTRUCTORS = new Set(['__init__', '__new__', 'constructor', 'initialize', '__construct']);
const DEEPEST_BARREL = 8;
const DEFINES = /\b(def|fn|func|function|class|struct|enum|trait|interface|type)\s+(\([^)]*\)\s*)?(self\.)?[*&]?$/;

export function isConstructor({ name, owner }: Pick<SymbolName, 'name' | 'owner'>): boolean {
  return owner !== undefined && (CONSTRUCTORS.has(name) || name === owner);
}

/**
 * Where a symbol is used. `definingText` is its file as it was, for a symbol that is no longer there.
 * Python and JavaScript are followed through their imports. Methods and the other languages go by name.
 */
export function usesOf(symbol: SymbolName, codebase: Codebase, definingText?: string): Use[] {
  const { path, owner } = symbol;
  if (owner && isConstructor(symbol)) {
    return usesOf({ path, name: owner }, codebase, definingText).filter(({ kind }) => kind === 'call');
  }
  if (owner && /^__\w+__$/.test(symbol.name)) {
    // Operators and built-in functions call it, so wherever such an object is made, it may be.
    const made = usesOf({ path, name: owner }, codebase, definingText).filter(({ kind }) => kind === 'call');
    return [...usesByName(symbol, codebase), ...made.map((use): Use => ({ ...use, kind: 'mention', certain: false }))];
  }
  const followsImports = !owner && (isScript(path) || languageOf(path) === 'python');
  return followsImports ? new ImportTracer(symbol, codebase, definingText).uses() : usesByName(symbol, codebase);
}

export function isDefined({ name, path }: SymbolName, codebase: Codebase): boolean {
  return codebase.filesWith(name, path).some((file) => sitesOf(file, name).some(({ kind }) => kind === 'definition'));
}

interface Site {
  offset: number;
  line: number;
  /** The text of the line up to the name. */
  lead: string;
  kind: 'call' | 'mention' | 'definition';
}

// Rivals change the same symbols, and share every file that they leave alone.
const knownSites = new WeakMap<CodeFile, Map<string, Site[]>>();

function sitesOf(file: CodeFile, name: string): Site[] {
  const known = knownSites.get(file) ?? new Map<string, Site[]>();
  knownSites.set(file, known.set(name, known.get(name) ?? findSites(file, name)));
  return known.get(name) ?? [];
}

function findSites(file: CodeFile, name: string): Site[] {
  return occurrences(file.text, name).flatMap((offset) => {
    const line = file.lineAt(offset);
    const lead = file.text.slice(Math.max(file.startOf(line), offset - 200), offset);
    const code = lead.replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|&'\w+|<'\w+/g, '""');
    if (/(^|\s)(#(?![[\w])|\/\/)|^\s*(\/?\*\s|>>>)/.test(code) || /["']/.test(code.replace(/""|f["'].*\{/g, '')))
      return [];
    const rest = file.text.slice(offset + name.length, offset + name.length + 400);
    const isCall = /^(\s*(::)?<[^()\n]*>)?\s*\(/.test(rest) || lead.endsWith('<');
    return [
      { offset, line, lead, kind: isDefinition(file.path, lead, rest) ? 'definition' : isCall ? 'call' : 'mention' },
    ];
  });
}

function isDefinition(path: string, lead: string, rest: string): boolean {
  if (DEFINES.test(lead)) return true;
  if (/^(python|ruby|go|rust|php)$/.test(languageOf(path) ?? '')) return false;
  const hasType =
    /[\w>\]][\s*&]+(\w+::)*$/.test(lead) && !/[=(]|\b(return|new|else|await|throw|yield|case)\b/.test(lead);
  if (!isScript(path)) return hasType && rest.startsWith('(');
  return (hasType || lead.trim() === '') && /^(<[^()]*>)?\([^()]*\)\s*(:[^;{=]+[;{]|\{)/.test(rest);
}

function usesByName({ path, name, owner }: SymbolName, codebase: Codebase): Use[] {
  const found = codebase.filesWith(name, path).map((file) => ({ file, sites: sitesOf(file, name) }));
  const definitionsIn = (sites: Site[]): number => sites.filter(({ kind }) => kind === 'definition').length;
  // A header declares what its source file defines.
  const isHome = (file: CodeFile): boolean => stemOf(file.path) === stemOf(path);
  const hasNamesakes = found.some(({ file, sites }) => definitionsIn(sites) > (isHome(file) ? 1 : 0));
  const language = languageOf(path) ?? '';
  const needsReceiver = owner !== undefined && /^(python|\w+script|go|rust|php)$/.test(language);

  return found.flatMap(({ file, sites }) => {
    const isSibling = posix.dirname(file.path) === posix.dirname(path);
    const module = language === 'go' ? posix.basename(posix.dirname(path)) : stemOf(path);
    const isNear = isHome(file) || hasWord(file.text, owner ?? module) || (!owner && isSibling);
    // A name of several words is unlikely to be a library's too.
    const isDistinctive = !hasNamesakes && /[a-z][A-Z]|[a-z]_[a-z]/.test(name);
    if (!isNear && !isDistinctive) return [];
    const isShadowed = definitionsIn(sites) > (isHome(file) ? 1 : 0);
    return sites.flatMap(({ line, lead, kind }): Use[] => {
      const receiver = /([\w$)\]]*)\s*(?:\.|->|::)\s*$/.exec(lead)?.[1];
      if (kind === 'definition' || (needsReceiver && receiver === undefined)) return [];
      const isOwn = isHome(file) && (receiver === undefined || /^(\$?this|self|Self|cls)$/.test(receiver));
      const isQualified = receiver !== undefined && receiver === (owner ?? module);
      const isPlausible = owner !== undefined || receiver === undefined;
      if (!isPlausible && !isQualified) return [];
      const certain =
        !isShadowed &&
        (isOwn ||
          isQualified ||
          (!hasNamesakes && (isDistinctive || !owner || receiver?.toLowerCase() === owner.toLowerCase())));
      return [{ file, line, name, kind: /^\s*(pub )?(use|import|using) /.test(lead) ? 'import' : kind, certain }];
    });
  });
}

function stemOf(path: string): string {
  return posix.basename(path).replace(/\..*$/, '');
}

/** Follows a top-level name through imports, aliases and barrel files. */
class ImportTracer {
  private readonly answers = new Map<string, boolean>();
  /** What the defining file exports it as. */
  private readonly exportedAs: Set<string>;

  constructor(
    private readonly symbol: SymbolName,
    private readonly codebase: Codebase,
    definingText = codebase.file(symbol.path)?.text ?? '',
  ) {
    const { name, path } = symbol;
    const lists = isScript(path) ? [...definingText.matchAll(/\bexport\s*(\{[^{}]*\})(?!\s*from)/g)] : [];
    const aliases = lists
      .flatMap((list) => namesIn(list[1] ?? ''))
      .flatMap(([local, alias]) => (local === name && alias ? alias : []));
    const isDefault = !symbol.hasSuccessor && defaultExportIn(definingText) === name;
    this.exportedAs = new Set([name, ...aliases, ...(isDefault ? ['default'] : [])]);
  }

  uses(): Use[] {
    const { path } = this.symbol;
    // A default export can be imported under any name, so its importers are found by the name of its file.
    const moduleWord = stemOf(path) === 'index' ? posix.basename(posix.dirname(path)) : stemOf(path);
    const words = new Set([...this.exportedAs].map((name) => (name === 'default' ? moduleWord : name)));
    const seen = new Set<CodeFile>();
    const uses: Use[][] = [];
    for (const word of words) {
      for (const file of this.codebase.filesWith(word, path)) {
        if (seen.has(file)) continue;
        seen.add(file);
        const bindings = file.imports.filter((entry) => this.brings(file.path, entry, words));
        for (const { local, start } of bindings) {
          // Any Python module can pass a name on, but following every local alias would search for half the alphabet.
          const isPassedOn =
            file.text.startsWith('export', start) ||
            /(__init__\.py|index\.\w+)$/.test(file.path) ||
            (!isScript(file.path) && local.length > 2 && roleOf({ path: file.path, kind: 'modify' }) === 'source');
          if (isPassedOn && local !== 'default') words.add(local);
        }
        uses.push(this.usesIn(file, bindings, words));
      }
    }
    return uses.flat();
  }

  private brings(importer: string, entry: Import, words: ReadonlySet<string>): boolean {
    const imported = entry.imported === '*' && isScript(importer) && entry.local !== '*' ? 'default' : entry.imported;
    const isWorthResolving = words.has(imported) || (imported === 'default' && this.exportedAs.has(imported));
    return isWorthResolving && this.provides(this.codebase.resolve(importer, entry.from), imported);
  }

  private usesIn(file: CodeFile, bindings: readonly Import[], words: ReadonlySet<string>): Use[] {
    const uses = bindings.map(({ imported, local, start }): Use => {
      const offset = file.text.indexOf(imported === 'default' || imported === '*' ? local : imported, start);
      return { file, line: file.lineAt(Math.max(start, offset)), name: local, kind: 'import', certain: true };
    });
    for (const name of new Set([...words, ...bindings.map(({ local }) => local)])) {
      const sites = sitesOf(file, name);
      if (sites.length === 0) continue;
      const isBound = bindings.some(({ local }) => local === name) || this.provides(file.path, name);
      const certain = file.path === this.symbol.path || !sites.some(({ kind }) => kind === 'definition');
      for (const { offset, line, lead, kind } of sites) {
        if (kind === 'definition' || file.imports.some(({ start, end }) => start <= offset && offset < end)) continue;
        const qualifier = /(?:^|[^\w$.])(?:\.\.\.)?([\w$]+(?:\.[\w$]+)*)\.$/.exec(lead)?.[1];
        const isMember = lead.endsWith('.') && !lead.endsWith('...');
        const isUse = isMember
          ? qualifier !== undefined && this.provides(this.moduleNamed(file, qualifier), name)
          : isBound;
        if (isUse) uses.push({ file, line, name, kind, certain });
      }
    }
    return uses;
  }

  /** The file behind a dotted name such as `utils` or `pkg.utils`. */
  private moduleNamed(file: CodeFile, qualifier: string): string | undefined {
    const entry = file.imports.find(({ local }) => local === qualifier || qualifier.startsWith(`${local}.`));
    if (!entry) return undefined;
    if (isScript(file.path)) {
      const module = this.codebase.resolve(file.path, entry.from);
      if (entry.imported === '*' || entry.imported === 'default' || !module) return module;
      const namespace = this.codebase
        .file(module)
        ?.imports.find(({ local, imported }) => local === entry.imported && imported === '*');
      return namespace && this.codebase.resolve(module, namespace.from);
    }
    const inner = entry.imported === '*' ? '' : `${entry.from.endsWith('.') ? '' : '.'}${entry.imported}`;
    return this.codebase.resolve(file.path, entry.from + inner + qualifier.slice(entry.local.length));
  }

  /** Whether `name` in the module at `path` is the symbol. */
  private provides(path: string | undefined, name: string, depth = 0): boolean {
    if (path === this.symbol.path) return this.exportedAs.has(name);
    if (path === undefined || depth > DEEPEST_BARREL) return false;
    const key = `${path} ${name}`;
    if (!this.answers.has(key)) {
      this.answers.set(key, false);
      const passesOn = ({ local, imported, from }: Import): boolean =>
        (local === name || local === '*') &&
        this.provides(
          this.codebase.resolve(path, from),
          local === '*' ? name : imported === '*' ? 'default' : imported,
          depth + 1,
        );
      const file = this.codebase.file(path);
      this.answers.set(key, !!file && (file.imports.some(passesOn) || this.isLoadedLazily(file, name)));
    }
    return this.answers.get(key) ?? false;
  }

  /** A module's `__getattr__` hands out names that its text lists, from modules that it names. */
  private isLoadedLazily({ text }: CodeFile, name: string): boolean {
    return (
      this.exportedAs.has(name) &&
      text.includes('def __getattr__(') &&
      /^def __getattr__\(/m.test(text) &&
      (text.includes(`"${name}"`) || text.includes(`'${name}'`)) &&
      hasWord(text, stemOf(this.symbol.path))
    );
  }
}

/** The name of a script's default export. Empty if it has none of its own, and undefined if there is no such export. */
export function defaultExportIn(text: string): string | undefined {
  const found =
    /(?:\bexport\s+default\b|\bmodule\.exports\s*=)\s*(?:(?:async\s+)?(?:function\b\s*\*?|class\b)\s*([\w$]+)|([\w$]+)(?![\w$]|\s*[(.]))?|\bexport\s*\{[^{}]*\bdefault\s*[,}]/.exec(
      text,
    );
  return found ? (found[1] ?? found[2] ?? '') : undefined;
}

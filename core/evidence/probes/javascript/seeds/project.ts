import { posix } from 'node:path';
import { roleOf } from '../../../../patch/file-roles';
import type { CodeFile } from '../../../../repo/code-file';
import type { Scene } from '../../language';
import { textsAt } from '../../seed-tools';
import { isScriptFile, namesBound, namesUsed, tryParse } from '../syntax';
import { exportOf, importLine } from './exported';

const MOST_CALLERS = 12;
const MOST_FILES_READ = 20;

export const isTest = (path: string): boolean => roleOf({ path, kind: 'modify' }) === 'test';
export const stemOf = (path: string): string => posix.basename(path).replace(/\..*/, '');

/** What the search for seeds needs to know of the base. */
export class Project {
  /** The changed definitions, then those that use them, each with its file. */
  readonly targets: { name: string; file: string }[] = [];
  readonly changed: string[];
  private readonly imports = new Map<string, string | undefined>();

  constructor(readonly scene: Scene) {
    const impact = scene.candidates.flatMap((one) => one.impact).filter(({ file }) => isScriptFile(file));
    const touched = scene.candidates.flatMap(({ changes }) =>
      changes.filter(({ before }) => before).map(({ path }) => path),
    );
    this.changed = [...new Set(scene.suspects ?? [...impact.map(({ file }) => file), ...touched])].filter(
      (path) => isScriptFile(path) && !isTest(path),
    );
    for (const { symbol, file } of impact.filter(({ change }) => change !== 'added'))
      for (const name of symbol.split('.').reverse()) if (name !== 'constructor') this.addTarget(name, file);
  }

  /** Left until the examples are out, as it parses more files. */
  addCallers(): void {
    const most = this.targets.length + MOST_CALLERS;
    for (const { name, file } of this.targets) {
      const users = this.filesWith(name).filter(
        ({ path }) => !isTest(path) && (path === file || this.takes(path, name, file)),
      );
      for (const { path, text } of users.slice(0, MOST_FILES_READ)) {
        for (const node of tryParse(text)?.program.body ?? []) {
          if (this.targets.length >= most) return;
          const [caller] = namesBound(node.type === 'ExportDefaultDeclaration' ? node.declaration : node);
          if (caller && namesUsed(node).includes(name)) this.addTarget(caller, path);
        }
      }
    }
  }

  /** The place among the targets of the first that some code names. */
  rankOf(code: string): number {
    const words = new Set(code.match(/[\w$]+/g));
    const rank = this.targets.findIndex(({ name }) => words.has(name));
    return rank === -1 ? Infinity : rank;
  }

  /** The nearest to the changes first. */
  filesWith(word: string): CodeFile[] {
    const distance = (path: string): number =>
      Math.min(...this.changed.map((file) => (file === path ? 0 : posix.relative(file, path).split('/').length)), 99);
    const files = this.scene.codebase?.filesWith(word, this.changed[0] ?? 'a.js') ?? [];
    const ranked = files
      .filter(({ path }) => isScriptFile(path))
      .map((file) => ({ file, distance: distance(file.path) }));
    return ranked
      .sort((a, b) => a.distance - b.distance || a.file.path.length - b.file.path.length)
      .map(({ file }) => file);
  }

  /** The import that an example has left out. `members` are those that it reads of the name. */
  async importFor(name: string, members: readonly string[]): Promise<string | undefined> {
    if (this.imports.has(name)) return this.imports.get(name);
    const likely = await textsAt(this.scene.tree, this.changed);
    for (const { path, text } of this.filesWith(name).slice(0, MOST_FILES_READ))
      if (!isTest(path)) likely.set(path, text);
    let line: string | undefined;
    for (const [path, text] of likely) {
      const offered = line === undefined && text.includes(name) ? exportOf(path, text, name) : undefined;
      if (offered) line = importLine(offered);
    }
    if (line === undefined && members.length > 0) line = await this.packageAs(name, members);
    this.imports.set(name, line);
    return line;
  }

  private async packageAs(local: string, members: readonly string[]): Promise<string | undefined> {
    const above = this.scene.paths.filter(
      (path) =>
        posix.basename(path) === 'package.json' && this.changed.some((file) => file.startsWith(path.slice(0, -12))),
    );
    const texts = await textsAt(
      this.scene.tree,
      above.sort((a, b) => b.length - a.length),
    );
    const name = [...texts.values()].map((text) => /"name"\s*:\s*"([^"]+)"/.exec(text)?.[1]).find(Boolean) ?? '.';
    const isNamedSo = name.replace(/\W/g, '').includes(local.toLowerCase()) && local.length > 2;
    const isOffered = (member: string): boolean =>
      this.filesWith(member)
        .slice(0, MOST_FILES_READ)
        .some(({ path, text }) => exportOf(path, text, member));
    if (!isNamedSo && !members.some(isOffered)) return undefined;
    const isCommonJs = this.changed.some((file) =>
      /\bmodule\.exports\b/.test(this.scene.codebase?.file(file)?.text ?? ''),
    );
    return importLine({ file: '', imported: '*', local, isCommonJs }, name);
  }

  private takes(path: string, name: string, file: string): boolean {
    const { codebase } = this.scene;
    return (codebase?.file(path)?.imports ?? []).some(({ local, from }) => {
      const source = local === name ? codebase?.resolve(path, from) : undefined;
      return source === file || (source !== undefined && stemOf(source) === 'index');
    });
  }

  private addTarget(name: string, file: string): void {
    if (!this.targets.some((one) => one.name === name && one.file === file)) this.targets.push({ name, file });
  }
}

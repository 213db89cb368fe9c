import { roleOf } from '../../../patch/file-roles';
import { isFile } from '../../../patch/tree';
import { definitionAround, definitionsOf, type Definition } from '../../../repo/definitions';
import { isConstructor } from '../../../repo/references';
import { fieldOf, LinedText, type SyntaxTree } from '../../../repo/syntax-tree';
import { decodeSource } from '../../../support/text';
import type { Scene } from '../language';
import { callableOf, type Callable } from './callables';
import type { Dialect } from './dialects';

/** A function that candidates change, or one that calls it, `steps` calls away. */
export interface Target extends Callable {
  steps: number;
}

const MOST_TARGETS = 24;
const MOST_FILES = 8;
const BESIDE_THE_LIBRARY = /(^|\/)(examples?|demos?|docs?|bench\w*|scripts|bin|cmd)\//;

function remembered<T>(known: Map<string, T>, key: string, make: () => T): T {
  if (!known.has(key)) known.set(key, make());
  return known.get(key) as T;
}

/** The signatures of the base's functions. Those that a candidate adds are left out, as its rivals do not have them. */
export class Library {
  private readonly outlines = new Map<string, Promise<SyntaxTree | undefined>>();
  private readonly byName = new Map<string, Promise<Callable | undefined>>();
  private readonly changed: string[];
  private knownTargets?: Promise<Target[]>;

  constructor(
    private readonly scene: Scene,
    private readonly dialect: Dialect,
  ) {
    const files = scene.candidates.flatMap((candidate) => candidate.files);
    const edited = files.filter(
      ({ role, kind, oldPath }) => role === 'source' && kind !== 'add' && dialect.files.test(oldPath),
    );
    this.changed = [...new Set(edited.map(({ oldPath }) => oldPath))].slice(0, MOST_FILES);
  }

  /** The nearest first, and of those what most candidates change. */
  targets(): Promise<Target[]> {
    return (this.knownTargets ??= this.findTargets());
  }

  /** What a call of this name most likely calls, if it is called on an object or if it is not. */
  find(name: string, isOnObject = false): Promise<Callable | undefined> {
    return remembered(this.byName, `${name} ${isOnObject}`, async () => {
      const fits = (owner: string | undefined): boolean => isOnObject === (owner !== undefined);
      const target = (await this.targets()).find((one) => one.name === name && fits(one.owner));
      if (target || !/^\w+$/.test(name) || (!isOnObject && this.dialect.builtins.has(name))) return target;
      const isIt = (one: Definition): boolean =>
        isConstructor(one) ? one.owner === name && !isOnObject : one.name === name && fits(one.owner);
      const defines = new RegExp(String.raw`\b(def|class|function\*?|func( \([^)]*\))?|const) ${name}\b`);
      for (const paths of [() => this.changed, () => this.filesThat(defines, name)]) {
        for (const path of paths()) {
          const tree = await this.outline(path);
          // Of overloads, the last is the one with a body.
          const definition = tree && definitionsOf(tree).findLast((one) => one.callable && isIt(one));
          if (definition) return (await this.callables(path, [definition]))[0];
        }
      }
      return undefined;
    });
  }

  private filesThat(pattern: RegExp, word: string): string[] {
    const files = this.scene.codebase?.filesWith(word, `a.${this.dialect.extension}`) ?? [];
    const isDefinedAtTop = ({ text }: LinedText): number =>
      Number(new RegExp(`^(export )?${pattern.source}`, 'm').test(text));
    return files
      .filter(
        ({ path, text }) =>
          pattern.test(text) && roleOf({ path, kind: 'modify' }) === 'source' && !BESIDE_THE_LIBRARY.test(path),
      )
      .sort((a, b) => isDefinedAtTop(b) - isDefinedAtTop(a))
      .slice(0, 2)
      .map(({ path }) => path);
  }

  private outline(path: string): Promise<SyntaxTree | undefined> {
    return remembered(this.outlines, path, async () => {
      const entry = (await this.scene.tree.read([path])).get(path);
      return isFile(entry)
        ? (await this.scene.syntax.parse(path, new LinedText(decodeSource(entry.content)), [])).tree
        : undefined;
    });
  }

  private async callables(path: string, wanted: readonly Definition[]): Promise<(Callable | undefined)[]> {
    const source = wanted.length > 0 ? (await this.outline(path))?.source : undefined;
    const tree =
      source &&
      (
        await this.scene.syntax.parse(
          path,
          source,
          wanted.map(({ line, endLine }) => [line, endLine]),
        )
      ).tree;
    if (!tree) return [];
    return wanted.map(({ node }) => {
      const definition = definitionsOf(tree).find((one) => one.callable && one.node.start === node.start);
      return definition && callableOf(path, definition, tree);
    });
  }

  private async findTargets(): Promise<Target[]> {
    const impacts = this.scene.candidates
      .flatMap(({ impact }) => impact)
      .filter(({ file }) => this.changed.includes(file));
    const found = new Map<Definition, { path: string; steps: number; votes: number }>();
    const note = (path: string, definition: Definition | undefined, steps: number): void => {
      const known = definition && found.get(definition);
      if (known?.steps === steps) known.votes++;
      else if (definition?.callable && !known) found.set(definition, { path, steps, votes: 1 });
    };
    for (const { file, symbol } of impacts) {
      const tree = await this.outline(file);
      note(file, tree && definitionsOf(tree).findLast(({ fullName }) => fullName === symbol), 0);
    }
    const callers = impacts
      .flatMap(({ callers = [] }) => callers)
      .filter(({ file }) => !this.changed.includes(file) && !BESIDE_THE_LIBRARY.test(file));
    const others = [...new Set(callers.map(({ file }) => file))].slice(0, MOST_FILES);
    for (const steps of [1, 2]) {
      // In a changed file a candidate's line numbers are not the base's, so callers are found there by name.
      const names = [...found]
        .filter(([, one]) => one.steps === steps - 1)
        .map(([{ name }]) => name.replaceAll('$', '\\$'));
      const call = new RegExp(String.raw`\b(${names.filter((name) => !name.startsWith('__')).join('|') || '(?!)'})\(`);
      for (const path of [...this.changed, ...others]) {
        const tree = await this.outline(path);
        if (!tree) continue;
        for (const definition of this.changed.includes(path) || steps > 1 ? definitionsOf(tree) : [])
          if (call.test(tree.textOf(fieldOf(definition.callable, 'body')).replace(/^\s*(>>>|\.\.\.|#|\/\/).*/gm, '')))
            note(path, definition, steps);
        for (const { line } of steps === 1 ? callers.filter(({ file }) => file === path) : [])
          note(path, definitionAround(tree, line), 1);
      }
    }
    const best = [...found].sort(([, a], [, b]) => a.steps - b.steps || b.votes - a.votes).slice(0, MOST_TARGETS);
    const targets = new Map<Definition, Target>();
    for (const path of new Set(best.map(([, one]) => one.path))) {
      const own = best.filter(([, one]) => one.path === path);
      const callables = await this.callables(
        path,
        own.map(([definition]) => definition),
      );
      own.forEach(
        ([definition, { steps }], index) => callables[index] && targets.set(definition, { ...callables[index], steps }),
      );
    }
    return withSharedKnowledge(best.flatMap(([definition]) => targets.get(definition) ?? []));
  }
}

/** A caller mostly hands a parameter on under the same name, so what is known of one holds for the other. */
function withSharedKnowledge(targets: readonly Target[]): Target[] {
  const all = targets.flatMap(({ parameters }) => parameters);
  return targets.map((target) => ({
    ...target,
    parameters: target.parameters.map((own) => {
      const twin =
        own.type || own.choices.length > 0
          ? undefined
          : all.find(({ name, choices }) => name === own.name && choices.length > 0);
      return twin ? { ...own, choices: twin.choices } : own;
    }),
  }));
}

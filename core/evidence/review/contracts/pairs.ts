import type { ReviewedFile } from '../reviewed-file';
import type { Subject } from '../rule';
import { bodyOf, calledNames, follow, functionsOf, type Body } from './bodies';
import type { Comparison, Shift } from './shift';

const GRAMMARS = /^(python|javascript|typescript|tsx|go|java|rust)$/;
const MOST_FUNCTIONS = 40;
const MOST_NODES = 5000;

/** A changed function, before and after. */
export class Pair {
  private near?: Promise<void>;
  private far?: Promise<void>;

  constructor(
    readonly file: ReviewedFile,
    readonly before: Body,
    readonly after: Body,
    private readonly subject: Subject,
  ) {}

  /** The calls that both sides make are costly to follow, and can only explain a difference away. So they come second. */
  async shiftsBy(compare: Comparison): Promise<Shift[]> {
    const called = calledNames(this.before);
    await (this.near ??= this.followBut(new Set([...calledNames(this.after)].filter((name) => called.has(name)))));
    if (compare(this.before, this.after).length === 0) return [];
    await (this.far ??= this.followBut(new Set()));
    return compare(this.before, this.after);
  }

  private async followBut(names: ReadonlySet<string>): Promise<void> {
    const { codebase, syntax } = this.subject;
    await follow(this.before, { codebase: codebase?.untouched, syntax }, names);
    await follow(this.after, { codebase, syntax }, names);
  }
}

/** Whether the contracts of its functions can be read. */
export function isExamined({ before, after, kind }: ReviewedFile): boolean {
  const sides = kind === 'add' ? [after] : kind === 'delete' ? [before] : [before, after];
  return sides.every((side) => side?.tree && GRAMMARS.test(side.tree.grammar) && side.tree.errorLine === undefined);
}

const known = new WeakMap<Subject, Pair[]>();

export function pairsOf(subject: Subject): Pair[] {
  const pairs = known.get(subject) ?? subject.source.filter(isExamined).flatMap((file) => pairsIn(file, subject));
  known.set(subject, pairs);
  return pairs.slice(0, MOST_FUNCTIONS);
}

function pairsIn(file: ReviewedFile, subject: Subject): Pair[] {
  const [oldTree, newTree] = [file.before?.tree, file.after?.tree];
  if (!oldTree || !newTree) return [];
  const [then, now] = [functionsOf(oldTree), functionsOf(newTree)];
  return now.flatMap((own) => {
    if (!own.callable.whole) return [];
    const [olds = [], namesakes = []] = [then, now].map((all) =>
      all.filter(({ fullName }) => fullName === own.fullName),
    );
    const old = olds.length === namesakes.length ? olds[namesakes.indexOf(own)] : undefined;
    const textOf = ({ line, callable }: typeof own, { source }: typeof newTree): string =>
      source.text.slice(source.startOf(line), callable.end);
    if (!old?.callable.whole || textOf(old, oldTree) === textOf(own, newTree)) return [];
    const [before, after] = [bodyOf(file.oldPath, oldTree, old), bodyOf(file.path, newTree, own)];
    return after.nodes.length > MOST_NODES ? [] : new Pair(file, before, after, subject);
  });
}

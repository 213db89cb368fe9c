import { importsOf, type Import } from './imports';
import { LinedText } from './syntax-tree';
import { hasWord, holdsAll, type SoughtName } from './words';

/** A file of a repository. What is worked out about it lasts for as long as commits leave it alone. */
export class CodeFile extends LinedText {
  private knownImports?: Import[];

  /** With `words` from the index, a search for a name that it lacks never reads it. */
  constructor(
    readonly path: string,
    text: string | (() => string),
    private readonly words?: Int32Array,
  ) {
    super(text);
  }

  get imports(): Import[] {
    return (this.knownImports ??= importsOf(this.path, this.text));
  }

  holds({ text, words, isOneWord }: SoughtName): boolean {
    if (this.words && !holdsAll(this.words, words)) return false;
    return (this.words !== undefined && isOneWord) || hasWord(this.text, text);
  }
}

import { familyOf } from '../patch/file-roles';
import { importsOf, type Import } from './imports';
import { LinedText } from './syntax-tree';
import { hasWord, WordFilter, type SoughtWord } from './words';

// Building a filter costs about as much as this many searches, which a single review may never reach.
const SEARCHES_BEFORE_A_FILTER = 6;

/** A file of a repository. What is worked out about it lasts for as long as commits leave it alone. */
export class CodeFile extends LinedText {
  readonly family: string | undefined;
  private knownImports?: Import[];
  private filter?: WordFilter;
  private searches = 0;

  constructor(
    readonly path: string,
    text: string,
  ) {
    super(text);
    this.family = familyOf(path);
  }

  get imports(): Import[] {
    return (this.knownImports ??= importsOf(this.path, this.text));
  }

  holds(word: SoughtWord): boolean {
    if (!this.filter && ++this.searches > SEARCHES_BEFORE_A_FILTER) this.filter = new WordFilter(this.text);
    return this.filter?.mayHold(word) !== false && hasWord(this.text, word.text);
  }
}

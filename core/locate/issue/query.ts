import { InputError } from '../../support/errors';
import { checkIssueSize } from '../../support/limits';
import { KIND, LOW_BITS, scanTerms, termOfName } from '../index/terms';
import { tellingLines, writtenPart } from './clean';
import { COMMON_WORDS } from './common-words';
import { framesOf, type Frame } from './frames';
import { keysIn, type Key } from './keys';

export interface QueryTerm {
  term: number;
  kind: number;
  /** Where it first stands in `Query.bytes`. */
  offset: number;
  /** Its counts in each part of the issue. */
  title: number;
  prose: number;
  code: number;
  trace: number;
  /** A name that is written as code: in backticks, called, dotted, or compound. */
  isCodeName: boolean;
  /** For a triple, its first place in the run of all triples. */
  position: number;
}

type Part = 'title' | 'prose' | 'code' | 'trace';

const TITLE_LENGTH = 240;
const FENCE = /^\s*(```|~~~)/;
const LOOKS_LIKE_CODE =
  /^( {4}|\t|>>>|\.\.\. |In \[|\s*(from \S+ import|import|def|class|return|const|let|use) )|[;{}(:,]$|^\S+ = /;
const TRACE_LINE = /^\s*(File "|at \S+.*:\d+|#\d+ |\d+: +\S|\S+\.\w+:\d+|\S+\.py in )/;
const LONG_FLAG = /(?<![\w-])--[a-z]\w*(-\w+)+/g;
const PROPOSAL = /^(@@ |diff --git )|\b(the|a|one) (fix|solution|patch|culprit|cause)\b/im;
const CITATION = /(?:#|\/(?:pull|issues|ticket)\/)(\d{2,6})\b|\b(?=\d*[a-f])[\da-f]{7,40}\b/g;
const MOST_CITATIONS = 20;
const FEATURE = /\b(add|allow|support|feature|implement|introduce|new|expose|provide)\b/i;

/** An issue as terms, names, paths and frames. */
export class Query {
  readonly text: string;
  readonly bytes: Buffer;
  readonly title: string;
  readonly terms: QueryTerm[] = [];
  readonly frames: Frame[];
  readonly keys: Key[];
  /** Every identifier, exactly as written. */
  readonly identifiers: ReadonlySet<string>;
  /** `owner.member` in lower case, for each two names joined by `.`, `::`, `#` or `->`. */
  readonly members = new Set<string>();
  /** The commits and tickets that it refers to, as the start of an id or as `#123`. */
  readonly citations: string[];
  readonly proposesFix: boolean;
  readonly asksForFeature: boolean;
  private readonly byTerm = new Map<number, number>();

  constructor(issue: string) {
    checkIssueSize(issue);
    const written = writtenPart(issue);
    if (!/[\p{L}\d]/u.test(written)) {
      throw new InputError(`The issue is empty${issue.includes('<!--') ? ', apart from comments' : ''}.`);
    }
    const lines = tellingLines(written);
    this.text = lines.join('\n');
    this.bytes = Buffer.from(this.text);
    this.frames = framesOf(written);
    this.keys = keysIn(this.text);
    this.citations = [...written.matchAll(CITATION)]
      .slice(0, MOST_CITATIONS)
      .map(([id, number]) => (number ? `#${number}` : id));
    this.identifiers = new Set(this.text.match(/\w+/g));
    this.proposesFix = PROPOSAL.test(this.text);

    const parts = partsOf(lines);
    this.title = lines.find((_, index) => parts[index] === 'title')?.slice(0, TITLE_LENGTH) ?? '';
    this.asksForFeature = FEATURE.test(this.title);
    let end = 0;
    const spans = lines.map((line, index) => ({ start: end, end: (end += Buffer.byteLength(line) + 1), index }));
    let current = 0;
    const partAt = (offset: number): Part => {
      while (offset >= (spans[current]?.end ?? Infinity)) current++;
      while (offset < (spans[current]?.start ?? 0)) current--;
      const part = parts[current] ?? 'prose';
      return part === 'title' && offset - (spans[current]?.start ?? 0) > TITLE_LENGTH ? 'prose' : part;
    };
    let triples = 0;
    scanTerms(this.bytes, 'full', (term, offset) => {
      const kind = term & LOW_BITS;
      if (kind === KIND.triple) triples++;
      if (kind !== KIND.name && !COMMON_WORDS.has(term)) this.add(term, offset, partAt(offset)).position ||= triples;
    });
    this.addNames(partAt);
  }

  termFor(term: number): QueryTerm | undefined {
    const place = this.byTerm.get(term);
    return place === undefined ? undefined : this.terms[place];
  }

  /** In `terms`, or -1. */
  placeOf(term: number): number {
    return this.byTerm.get(term) ?? -1;
  }

  /** The word or name of the issue that a term came from. */
  wordOf({ offset, kind }: QueryTerm): string {
    const rest = this.bytes.toString('utf8', offset, offset + 80);
    const form = kind === KIND.word ? /^([A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|\p{L}+)\d*/u : /^\w+/;
    return form.exec(rest)?.[0] ?? '';
  }

  private add(term: number, offset: number, part: Part): QueryTerm {
    let entry = this.termFor(term);
    if (!entry) {
      const counts = { title: 0, prose: 0, code: 0, trace: 0 };
      entry = { term, kind: term & LOW_BITS, offset, ...counts, isCodeName: false, position: 0 };
      this.byTerm.set(term, this.terms.length);
      this.terms.push(entry);
    }
    entry[part]++;
    return entry;
  }

  private addNames(partAt: (offset: number) => Part): void {
    // The `format` of `--output-format` names nothing.
    const text = this.bytes.toString('latin1').replace(LONG_FLAG, (flag) => ' '.repeat(flag.length));
    for (const { 0: name, index } of text.matchAll(/\b[A-Za-z_]\w{2,79}\b/g)) {
      const [before, after] = [text.slice(Math.max(0, index - 2), index), text.slice(index + name.length).slice(0, 2)];
      const isCodeName = /_|[a-z][A-Z]/.test(name) || /([`.@]|::|->)$/.test(before) || /^([`(<]|\.\w|::)/.test(after);
      const isCommon = COMMON_WORDS.has(termOfName(name, KIND.word));
      if (isCommon && !isCodeName) continue;
      this.add(termOfName(name), index, partAt(index)).isCodeName ||= isCodeName;
      // People write `foreignkey` for `ForeignKey`.
      if (/^[A-Z]?[a-z]{6,}$/.test(name)) this.add(termOfName(name, KIND.compound), index, partAt(index));
    }
    for (const [, owner, member] of text.matchAll(/\b(\w{1,80})(?=(?:\(\)|\))?(?:\.|::|#|->)(\w{1,80}))/g)) {
      this.members.add(`${owner ?? ''}.${member ?? ''}`.toLowerCase());
    }
  }
}

function partsOf(lines: readonly string[]): Part[] {
  let [isFenced, hasTitle, isUnderFrame] = [false, false, false];
  return lines.map((line) => {
    const wasUnderFrame = isUnderFrame;
    isUnderFrame = line.trimStart().startsWith('File "');
    if (FENCE.test(line)) isFenced = !isFenced;
    if (wasUnderFrame || TRACE_LINE.test(line)) return 'trace';
    if (isFenced || FENCE.test(line)) return 'code';
    // A template's first heading, such as "### Description", is no title.
    if (!hasTitle && /\p{L}/u.test(line) && !/^(#+|\*\*)\s*\w+( \w+){0,2}\W*$|^\W*title\W*$/i.test(line)) {
      hasTitle = true;
      return 'title';
    }
    return LOOKS_LIKE_CODE.test(line) && line.split(/\s+/).length < 12 ? 'code' : 'prose';
  });
}

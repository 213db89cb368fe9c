/** Raise this when a feature changes, so that an older model is refused. */
export const LOCATOR_FEATURE_VERSION = 1;

/**
 * A score's size depends on the issue and the repository, so the model also sees it against the best of its rivals.
 * Facts are taken as they are.
 */
interface Layout<Score extends string, Fact extends string> {
  scores: readonly Score[];
  facts: readonly Fact[];
}

const FROM_HISTORY = [
  'similar',
  'similarByTitle',
  'similarForChurn',
  'churn',
  'recentChurn',
  'fixes',
  'changedWith',
  'changedWithTests',
] as const;

/** Training hides these at random, for folders and clones that have no history. */
export const HISTORY_SIGNALS = [...FROM_HISTORY, 'mostSimilar', 'hasHistory'];

export const FILE_LAYOUT = {
  scores: [
    'rough',
    'all',
    'allUnscaled',
    'title',
    'prose',
    'code',
    'compounds',
    'pairs',
    'triples',
    'defines',
    'definesInTitle',
    'definesInProse',
    'definesWord',
    'pathWords',
    'pathInTitle',
    'pathPairs',
    'passage',
    'topPassages',
    'passageTitle',
    'passageCode',
    'passagePairs',
    'passageUses',
    'passageQuoted',
    'namedPassage',
    'passageName',
    'quotation',
    'raisesQuotation',
    'called',
    'imported',
    'calledInTests',
    'importedInTests',
    'testedByName',
    'neighbours',
    ...FROM_HISTORY,
  ],
  facts: [
    'named',
    'pathNamed',
    'moduleNamed',
    'folderNamed',
    'lineNamed',
    'stemNamed',
    'memberNamed',
    'stemWords',
    'stemInTitle',
    'titleCoverage',
    'passageNameInTitle',
    'inTrace',
    'innermost',
    'nearInnermost',
    'size',
    'definitions',
    'depth',
    'isFolderEntry',
    'isAuxiliary',
    'isDeclaration',
    'issueLength',
    'issueHasTrace',
    'issueProposesFix',
    'issueAsksForFeature',
    'mostSimilar',
    'hasHistory',
  ],
} as const;

export const FUNCTION_LAYOUT = {
  scores: [
    'rough',
    'all',
    'title',
    'code',
    'pairs',
    'names',
    'quoted',
    'quotation',
    'raisesQuotation',
    'firstLines',
    'classBest',
    'lines',
    'called',
    'calls',
  ],
  facts: [
    'named',
    'namedAlone',
    'namedInTitle',
    'namedInProse',
    'namedAsMember',
    'classNamed',
    'classInTitle',
    'classInProse',
    'nameWords',
    'nameInTitle',
    'classWords',
    'classWordsInTitle',
    'inTrace',
    'innermost',
    'lineNamed',
    'nextToMatch',
    'isClass',
    'isMethod',
    'isConstructor',
    'isPrivate',
    'isTest',
    'namesakes',
    'classSize',
    'fileSize',
    'issueLength',
    'issueAsksForFeature',
  ],
} as const;

export const LAYOUTS = { files: FILE_LAYOUT, functions: FUNCTION_LAYOUT };
export type RankerLevel = keyof typeof LAYOUTS;

type SignalsOf<L extends Layout<string, string>> = Record<L['scores'][number] | L['facts'][number], number>;
export type FileSignals = SignalsOf<typeof FILE_LAYOUT>;
export type FunctionSignals = SignalsOf<typeof FUNCTION_LAYOUT>;

export function columnsOf({ scores, facts }: Layout<string, string>): string[] {
  return [...scores.flatMap((name) => [name, `${name}.share`, `${name}.rank`]), ...facts];
}

/** One row for each candidate. Scores are compared with those of `rivals`. */
export function featuresOf<Score extends string, Fact extends string>(
  layout: Layout<Score, Fact>,
  candidates: readonly Record<Score | Fact, number>[],
  rivals = candidates,
): Float32Array {
  const width = 3 * layout.scores.length + layout.facts.length;
  const features = new Float32Array(candidates.length * width);
  layout.scores.forEach((name, column) => {
    const values = rivals.map((rival) => rival[name]);
    const best = Math.max(0, ...values);
    for (const [row, { [name]: value }] of candidates.entries()) {
      if (value <= 0) continue;
      let ahead = 0;
      for (const other of values) if (other > value) ahead++;
      const at = row * width + 3 * column;
      features[at] = Math.log1p(value);
      features[at + 1] = Math.min(1, value / best);
      features[at + 2] = 1 / Math.sqrt(1 + ahead);
    }
  });
  candidates.forEach((signals, row) =>
    features.set(
      layout.facts.map((name) => signals[name]),
      row * width + 3 * layout.scores.length,
    ),
  );
  return features;
}

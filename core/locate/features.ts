/** Each version adds a part to the layouts and changes none, so an older model reads the start of each row. */
export const LOCATOR_FEATURE_VERSION = 2;

/**
 * A score's size depends on the issue and the repository, so the model also sees it against the best of its rivals.
 * Facts are taken as they are.
 */
interface Part<Score extends string, Fact extends string> {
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

const MORE_FROM_HISTORY = [
  'associated',
  'associatedByTitle',
  'associatedByNames',
  'latestChurn',
  'changedWithBest',
  'followsBest',
  'changedWithDocs',
  'spread',
] as const;

/** Training hides these at random, for folders and clones that have no history. */
export const HISTORY_SIGNALS = [
  ...FROM_HISTORY,
  ...MORE_FROM_HISTORY,
  ...['mostSimilar', 'hasHistory', 'cited', 'inCommits', 'inSimilarCommits'],
];

const FILES_1 = {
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

const FUNCTIONS_1 = {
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

const FILES_2 = {
  scores: [
    'close',
    'implementsAlike',
    'usesBest',
    'isBase',
    'importsBest',
    'importedByBest',
    'headings',
    'headingsInTitle',
    'window',
    'definesFirst',
    'definesRarest',
    ...MORE_FROM_HISTORY,
  ],
  facts: ['isTwin', 'passesOn', 'sharesFolder', 'cited'],
} as const;

const FUNCTIONS_2 = {
  scores: ['inCommits', 'inSimilarCommits', 'usedElsewhere', 'usedInTests', 'reached', 'rareName', 'branches', 'users'],
  facts: ['isSpecial', 'isOperatorInIssue', 'examples', 'isStub'],
} as const;

export const FILE_LAYOUT = [FILES_1, FILES_2] as const;
export const FUNCTION_LAYOUT = [FUNCTIONS_1, FUNCTIONS_2] as const;
export const LAYOUTS = { files: FILE_LAYOUT, functions: FUNCTION_LAYOUT };
export type RankerLevel = keyof typeof LAYOUTS;

type Layout<Name extends string = string> = readonly Part<Name, Name>[];
type SignalsOf<L extends Layout> = Record<L[number]['scores' | 'facts'][number], number>;
export type FileSignals = SignalsOf<typeof FILE_LAYOUT>;
export type FunctionSignals = SignalsOf<typeof FUNCTION_LAYOUT>;

export function columnsOf(layout: Layout): string[] {
  return layout.flatMap(({ scores, facts }) => [
    ...scores.flatMap((name) => [name, `${name}.share`, `${name}.rank`]),
    ...facts,
  ]);
}

/** One row for each candidate. Scores are compared with those of `rivals`. */
export function featuresOf<Name extends string>(
  layout: Layout<Name>,
  candidates: readonly Record<Name, number>[],
  rivals = candidates,
): Float32Array {
  const width = layout.reduce((sum, { scores, facts }) => sum + 3 * scores.length + facts.length, 0);
  const features = new Float32Array(candidates.length * width);
  let column = 0;
  for (const { scores, facts } of layout) {
    for (const name of scores) {
      const own = new Float64Array(candidates.map((signals) => signals[name]));
      const values = new Float64Array(rivals === candidates ? own : rivals.map((signals) => signals[name]));
      fillScores(features, column, width, own, values.sort());
      column += 3;
    }
    for (const name of facts) {
      candidates.forEach((signals, row) => (features[row * width + column] = signals[name]));
      column++;
    }
  }
  return features;
}

/** `values` are those of the rivals, in rising order. */
function fillScores(
  features: Float32Array,
  column: number,
  width: number,
  own: Float64Array,
  values: Float64Array,
): void {
  const best = Math.max(0, values.at(-1) ?? 0);
  for (let row = 0, at = column; row < own.length; row++, at += width) {
    const value = own[row] ?? 0;
    if (value <= 0) continue;
    let ahead = 0;
    while (ahead < values.length && (values[values.length - 1 - ahead] ?? 0) > value) ahead++;
    features[at] = Math.log1p(value);
    features[at + 1] = Math.min(1, value / best);
    features[at + 2] = 1 / Math.sqrt(1 + ahead);
  }
}

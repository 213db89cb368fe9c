import type { Script } from '../../script';
import { packageLine, type Layout, type Package } from '../layout';
import { importLine, statementOf, usualName, type Import } from '../statement';
import { namesIn, unqualified } from '../tokens';

const STANDARD =
  `bufio bytes cmp context errors fmt io log maps math net os path reflect regexp slices sort strconv strings
  sync time unicode encoding/base64 encoding/hex encoding/json math/big math/bits math/rand net/http net/url path/filepath
  unicode/utf8`.split(/\s+/);
const BUILT_IN = new Set(
  `_ any append bool byte cap clear close complex complex64 complex128 copy delete error false float32 float64 imag int int8
  int16 int32 int64 iota len make max min new nil panic print println real recover rune string true uint uint8 uint16
  uint32 uint64 uintptr`.split(/\s+/),
);
const LONGEST_SCRIPT = 1200;

export interface Context {
  layout: Layout;
  /** The folders of the packages whose names the code may use bare, the likeliest first. */
  near: readonly string[];
  imports: readonly Import[];
}

/** Gives statements the imports that they need. Undefined if they use a name that is nowhere to be found. */
export async function scriptOf(statements: string[], { layout, near, imports }: Context): Promise<Script | undefined> {
  const code = statements.join('\n');
  if (code.length > LONGEST_SCRIPT || /\btesting\.[TB]\b/.test(code)) return undefined;
  const parsed = statements.map(statementOf);
  const own = new Set(parsed.flatMap(({ declares }) => declares));
  // Code with a body or a type of its own binds names in ways that only the compiler follows.
  const isLenient = /\b(func|for|struct|if)\b/.test(code);
  const needed = new Map<string, Import>();
  let home: Package | undefined;
  let usesProject = false;
  for (const { text: name, end } of namesIn(code)) {
    if (own.has(name) || BUILT_IN.has(name) || needed.has(name) || /^\s*:(?!=)/.test(code.slice(end))) continue;
    const isQualifier = code[end] === '.';
    const given = isQualifier ? imports.find((one) => usualName(one) === name) : undefined;
    const standard = isQualifier ? STANDARD.find((path) => usualName({ path }) === name) : undefined;
    const ours = isQualifier && !standard ? await layout.packageNamed(name, near) : undefined;
    const path = ours && !given?.alias ? ours.path : (given?.path ?? standard);
    usesProject ||= ours !== undefined || given?.path.includes('.') === true;
    if (path !== undefined) {
      needed.set(name, { path, alias: given?.alias });
      continue;
    }
    for (const folder of home ? [] : near) {
      const found = await layout.packageAt(folder);
      if (found?.names.has(name)) home ??= found;
    }
    if (!home?.names.has(name) && !isLenient) return undefined;
  }
  if (!home && !usesProject) return undefined;
  const itself = [...needed].find(([, { path }]) => path === home?.path)?.[0];
  if (itself !== undefined) needed.delete(itself);
  return {
    setup: [...(home ? [packageLine(home)] : []), ...[...needed.values()].map(importLine)],
    statements: itself === undefined ? statements : statements.map((text) => unqualified(text, itself)),
  };
}

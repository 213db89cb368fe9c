import type { ReviewedFile } from './reviewed-file';
import { anyOf, type Subject } from './rule';

export const TEST_START = anyOf(
  /\bdef test\w*|\bfunc Test\w*\(|\bfunction test\w*\(|\bvoid test\w*\(/,
  /^\s*[xf]?(it|test|specify)(\.\w+)*\s*(\(|["'])/,
  /^\s*(@(Parameterized)?Test\b|#\[(\w+::)?test\b|\[(Fact|Theory|Test|TestMethod)\b|TEST(_[FP]|_CASE)?\()/,
);

export const ASSERTION =
  /\b(assert\w*|Assert\w*|expect|verify|(EXPECT|ASSERT|CHECK|REQUIRE)\w*)(!?\s*[(.]| \S)|\bt\.(Errorf?|Fatalf?|is|true|false|deepEqual)\(|\brequire\.\w+\(|\.should\b|\braises\(/;

/** Test files, and Rust files, which hold their own tests. */
export function filesWithTests({ tests, source }: Subject): ReviewedFile[] {
  return [...tests, ...source.filter(({ language }) => language === 'rust')];
}

import type { Checkout } from '../../../checkout/checkout';

// Where Gradle writes, unless a project keeps such files as fixtures.
const GRADLE_REPORT = /(^|\/)test-results\/[^/]+\/TEST-[^/]+\.xml$/;
const FIXTURES = /(^|\/)(src|resources|fixtures?|test-?data)\//i;

/**
 * Runs `work`, and gives the text of the XML files that it wrote.
 * Gradle skips a test task whose reports are as it left them, so those of an earlier run or of the setup go first.
 */
export async function withReports<T>(checkout: Checkout, work: () => Promise<T>): Promise<[T, string[]]> {
  const before = await checkout.xmlFiles();
  const stale: string[] = [];
  for (const path of before.keys()) {
    if (GRADLE_REPORT.test(path) && !FIXTURES.test(path) && !(await checkout.original(path))) stale.push(path);
  }
  await checkout.write(new Map(stale.map((path) => [path, undefined])));
  const result = await work();
  const reports: string[] = [];
  for (const [path, stamp] of await checkout.xmlFiles()) {
    const content = before.get(path) === stamp ? undefined : await checkout.read(path);
    if (content) reports.push(checkout.withRelativePaths(content.toString()));
  }
  return [result, reports];
}

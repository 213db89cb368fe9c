import { XMLParser } from 'fast-xml-parser';
import { explain, type Results, type TestStatus } from './results';

type Element = Record<string, unknown>;

// Entities stay as they are, since a document may define some that expand without end.
const parser = new XMLParser({
  ignoreAttributes: false,
  processEntities: false,
  parseTagValue: false,
  alwaysCreateTextNode: true,
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  stopNodes: ['*.system-out', '*.system-err'],
});
const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'", '#10': '\n' };

/** Reads the report in `text`, which may have other output around it. */
export function readJunit(text: string, results: Results): void {
  const start = text.search(/<testsuites?[\s>]/);
  const end = text.indexOf('>', text.lastIndexOf('</testsuite'));
  if (start === -1 || !text.includes('</testsuite', start)) return;
  try {
    visit(parser.parse(text.slice(start, end + 1)) as Element, [], results);
  } catch {
    return; // The runner died while it wrote, so the other evidence must do.
  }
  results.countPassed(0);
}

function visit(element: Element, groups: readonly string[], results: Results): void {
  for (const child of childrenOf(element, 'testsuites')) visit(child, groups, results);
  for (const child of childrenOf(element, 'testsuite')) visit(child, [...groups, textOf(child, '@_name')], results);
  for (const test of childrenOf(element, 'testcase')) {
    const problems = [...childrenOf(test, 'failure'), ...childrenOf(test, 'error')];
    const [owner, name] = [textOf(test, '@_classname'), textOf(test, '@_name')];
    // Node gives every test the class "test".
    const path = owner && owner !== 'test' ? [owner] : groups;
    const result = results.add([...new Set([...path, name])].filter(Boolean).join(' > '), {
      status: statusOf(test, problems.length > 0),
      isWhole:
        problems.some((problem) => textOf(problem, '@_message') === 'collection failure') ||
        (problems.length > 0 && /^\S+\.[cm]?[jt]sx?$/.test(name)),
    });
    for (const problem of problems) explain(result, `${textOf(problem, '#text')}\n${textOf(problem, '@_message')}`);
  }
}

function statusOf(test: Element, hasProblem: boolean): TestStatus {
  const skips = childrenOf(test, 'skipped');
  // Node reports the failure of a test that is still to do. With pytest, one subtest may be skipped and another fail.
  if (hasProblem && !skips.some((skip) => textOf(skip, '@_type') === 'todo')) return 'failed';
  // GoogleTest and CTest say it in an attribute.
  return skips.length > 0 || /^(notrun|disabled|skipped)$/.test(textOf(test, '@_status')) ? 'skipped' : 'passed';
}

function childrenOf(element: Element, name: string): Element[] {
  const children = element[name];
  return Array.isArray(children) ? (children as Element[]) : [];
}

function textOf(element: Element, key: string): string {
  const value = element[key];
  return typeof value === 'string' ? value.replace(/&(#?\w{2,4});/g, (all, name: string) => ENTITIES[name] ?? all) : '';
}

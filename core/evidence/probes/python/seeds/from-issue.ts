import { LinedText } from '../../../../repo/syntax-tree';
import { snippetsIn } from '../../issue-code';
import type { Seed } from '../../language';
import type { Step } from './assertions';
import { modelsIn, usesOfModels } from './django';
import { examplesIn, selfContained, type Example } from './examples';
import type { Importer } from './imports';
import { boundBy, isExpression, isImport, missingFrom, neededBy, readBy } from './names';
import { observationsOf, withAssignmentsShown } from './observations';
import { isTestPath, type Project } from './project';
import { insideOf, seedOf } from './scripts';
import { blockOf, maskOf, statementsIn } from './statements';
import { parametersOf, stepsOf, TEST_FILE, TestFile, type Test } from './test-file';
import { hostFor, membersOf, sceneryOf } from './transplant';

const OTHER_LANGUAGE = /^(c|cpp|c\+\+|sql|html|xml|json|ya?ml|toml|ini|diff|patch|js|javascript|latex|tex|fortran)$/;

/** The issue's examples: as one script, and inside the project's tests where they use names that only those have. */
export async function fromIssue(project: Project, importer: Importer): Promise<Seed[]> {
  const { issue } = project.scene;
  const snippets = snippetsIn(issue).filter(({ language }) => !OTHER_LANGUAGE.test(language ?? ''));
  const all = (await wellFormed(examplesIn(snippets), project))
    .filter(({ code }) => !isQuoted(code, project))
    .map((one) => ({ ...one, code: one.code.replace(/\bapp_label = .*/, "app_label = 'app'") }));
  const { tests } = new TestFile({ path: '', text: all.map(({ code }) => code).join('\n') });
  const inTests = new Set(tests.map(({ owner, block }) => (owner ?? block).name));
  const defined = new Set(all.flatMap(({ code }) => (isImport(code) ? [] : boundBy(code))));
  // An example in several files imports from its own other files.
  const isOwnImport = (code: string): boolean =>
    isImport(code) &&
    (code.startsWith('from .') || (!importer.isSure(code) && boundBy(code).some((name) => defined.has(name))));
  const own = all.filter(({ code }) => !isOwnImport(code) && !boundBy(code).some((name) => inTests.has(name)));
  // A sentence often names a call before the block that sets it up.
  const isMention = ({ snippet }: Example): boolean => snippet.form === 'inline';
  const isRepeat = (one: Example): boolean =>
    own.find(({ code }) => code === one.code) !== one && one.stated === undefined;
  const steps = withWantedResults([
    ...own.filter((one) => !isMention(one)),
    ...own.filter((one) => isMention(one) && !isRepeat(one)),
  ]);
  const definitions = steps.filter(({ code }) => !isExpression(code));

  const seedFor = (inner: readonly Step[], test?: Test): Seed | undefined => {
    const codes = inner.map(({ code }) => code);
    const needed = neededBy(
      codes,
      definitions.map(({ code }) => code),
      (code) => modelsIn([{ code }]).length > 0,
    );
    const body = [...needed.map((code) => ({ code })), ...inner];
    const self = codes.some((code) => readBy(code).includes('self'))
      ? ['import unittest', 'self = unittest.TestCase()']
      : [];
    return (
      atHome(body, project, importer, test) ??
      selfContained('issue', [...self.map((code) => ({ code })), ...body], project, importer)
    );
  };
  const declarations = neededBy(
    [],
    definitions.map(({ code }) => code),
    (code) => /^(class|@)/.test(code),
  ).map((code) => ({ code }));
  const hasModels = project.usesDjango && modelsIn(steps).length > 0;
  return [
    selfContained('issue', steps, project, importer),
    atHome(steps, project, importer),
    ...tests.map((test) => seedFor([...sceneryOf(test), ...membersOf(test), ...stepsOf(test).steps], test)),
    ...uncalledIn(steps).map((body) => seedFor(body)),
    hasModels ? selfContained('call', [...declarations, ...usesOfModels(steps, issue)], project, importer) : undefined,
  ].filter((seed) => seed !== undefined);
}

/** The bodies of functions and methods that need no argument and that the example leaves to a framework to call. */
function uncalledIn(steps: readonly Step[]): Step[][] {
  const blocks = steps.flatMap(({ code }) => statementsIn(code).flatMap((statement) => blockOf(statement) ?? []));
  return blocks
    .flatMap((block) => (block.keyword === 'class' ? block.body.flatMap((member) => blockOf(member) ?? []) : block))
    .filter(
      ({ keyword, name = '' }) =>
        keyword === 'def' && !name.startsWith('_') && !steps.some(({ code }) => readBy(code).includes(name)),
    )
    .flatMap((block) => {
      const body = observationsOf(block.body);
      const parameters = parametersOf(block).flatMap((parameter) => /\w+/.exec(parameter) ?? []);
      const needsThem = body.some(({ code }) =>
        readBy(code).some((name) => name === 'super' || parameters.includes(name)),
      );
      return needsThem || !body.some(({ code }) => code.includes('(')) ? [] : [body];
    });
}

/** A block may as well be output, a log or another language. */
async function wellFormed(examples: readonly Example[], { scene }: Project): Promise<Example[]> {
  const kept: Example[] = [];
  for (const example of examples) {
    const source = new LinedText(`${example.code}\n`);
    const { tree } = await scene.syntax.parse('probe.py', source, [[1, source.lineCount]]);
    const isWord =
      example.snippet.form === 'block' && /^[\w.]+(:.*)?$/.test(maskOf(example.code)) && example.stated === undefined;
    const isCalled =
      example.snippet.form !== 'inline' ||
      !/^[\w.]+\((\.\.\.)?\)$/.test(example.code) ||
      /^[A-Z]\w+\(\)/.test(example.code);
    if (
      tree &&
      tree.errorLine === undefined &&
      !isWord &&
      isCalled &&
      readBy(example.code).length + boundBy(example.code).length > 0
    )
      kept.push(example);
  }
  return kept;
}

/** Issues quote the code at fault, and such a copy would hide the candidates' code. */
function isQuoted(code: string, project: Project): boolean {
  const opening = /^(?:async )?(?:def|class) \w+/m.exec(code)?.[0] ?? /^\w+ = .{8,}/.exec(code)?.[0];
  return (
    opening !== undefined &&
    project.changed.some((path) =>
      new RegExp(`^\\s*${opening.replace(/\W/g, '\\$&')}(?!\\w)`, 'm').test(project.files.get(path)?.text ?? ''),
    )
  );
}

/** An issue may show a statement twice: with what it gives, and with what it should give. */
function withWantedResults(examples: readonly Example[]): Step[] {
  return examples.map(({ code, stated, snippet }) => {
    const corrected = examples.find(
      (other) => other.code === code && other.stated !== undefined && other.stated === other.snippet.wanted,
    );
    return { code, stated: stated === snippet.wanted ? (stated ?? corrected?.stated) : (corrected?.stated ?? stated) };
  });
}

/** Inside the test whose module has most of the names that the steps lack, such as the models of a test suite. */
function atHome(steps: readonly Step[], project: Project, importer: Importer, test?: Test): Seed | undefined {
  const codes = steps.map(({ code }) => code);
  const { unknown } = importer.preludeFor(codes);
  const used = new Set(codes.flatMap((code) => (/^(def|class|@)/.test(code) ? [] : readBy(code))));
  const names = unknown.filter((name) => /^[A-Z]/.test(name) && used.has(name));
  const members = test ? [...new Set(test.text.match(/\bself\.(?!assert)\w+/g))] : [];
  if (names.length === 0 && (members.length === 0 || test?.owner)) return undefined;
  const mentioned = [...new Set(codes.flatMap((code) => maskOf(code).match(/\w{4,}/g) ?? []))];
  const share = (words: readonly string[], text: string): number =>
    words.filter((word) => text.includes(word)).length / (words.length || 1);
  const homes = [
    ...new Set((names.length > 0 ? names : members).flatMap((name) => project.filesWith(name.replace('self.', '')))),
  ]
    .filter(({ path }) => isTestPath(path) && TEST_FILE.test(path))
    .map((file) => {
      const has = names.filter(
        (name) => file.imports.some(({ local }) => local === name) || file.text.includes(`\nclass ${name}(`),
      );
      return {
        file,
        has,
        fit:
          2 * has.length +
          2 * share(members, file.text) +
          2 * share(mentioned, file.text) +
          project.nearness(file.path) -
          Math.log10(file.text.length) / 2,
      };
    })
    .filter(({ has }) => has.length * 2 >= names.length)
    .sort((a, b) => b.fit - a.fit);
  const [home] = homes;
  if (!home) return undefined;
  const file = new TestFile(home.file);
  const fitOf = (one: Test): number =>
    Number(one.block.name === test?.block.name) +
    share(members, one.owner?.body.map(({ text }) => text).join() ?? '') +
    share(mentioned, one.text) +
    share(names, one.text);
  const [best] = file.tests.map((one) => ({ one, fit: fitOf(one) })).sort((a, b) => b.fit - a.fit);
  const host =
    best && hostFor({ ...best.one, id: '', block: { ...best.one.block, decorators: [] } }, [best.one, ...file.tests]);
  if (!host) return undefined;
  const there = new Set(['self', ...file.support.flatMap(boundBy)]);
  const own = steps.filter(({ code }) => !isImport(code) || importer.isSure(code));
  const lacking = missingFrom(own.map(({ code }) => code)).filter((name) => !there.has(name));
  const { prelude } = importer.preludeFor(lacking);
  return seedOf('issue', insideOf(host), [...prelude.map((code) => ({ code })), ...withAssignmentsShown(own)]);
}

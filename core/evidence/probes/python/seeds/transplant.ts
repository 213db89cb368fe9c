import type { Seed } from '../../language';
import type { Step } from './assertions';
import { ASSIGNS, boundBy, isImport, withValue } from './names';
import { observationsOf } from './observations';
import { insideOf, seedOf, supportFor } from './scripts';
import { blockOf, splitOutside, type Block } from './statements';
import { basesOf, parametersOf, stepsOf, type Test } from './test-file';

const SETUPS = ['setUpClass', 'setUpTestData', 'setup_class', 'setUp', 'setup_method'];
const ENABLED = /^(\w+\.)*(override_settings|modify_settings|isolate_apps)\(/;
const PATCHES = /^(\w+\.)*patch(\.\w+)?\(/;

const headOf = (decorator: string): string => decorator.split('(')[0] ?? '';

/** The test of the base whose surroundings are most like those that `test` needs. */
export function hostFor(test: Test, hosts: readonly Test[]): Test | undefined {
  const { decorators } = test.block;
  const parameters = parametersOf(test.block);
  const fitOf = ({ id, owner, block }: Test): number =>
    20 * Number(id === test.id) +
    10 * Number(owner?.name === test.owner?.name) +
    4 * Number(!!owner && !!test.owner && basesOf(owner).join() === basesOf(test.owner).join()) +
    3 * parameters.filter((one) => parametersOf(block).includes(one)).length +
    block.decorators.reduce(
      (sum, one) => sum + (decorators.includes(one) ? 2 : decorators.map(headOf).includes(headOf(one)) ? 0 : -2),
      0,
    ) -
    (owner?.name === test.owner?.name
      ? 0
      : (owner?.decorators.length ?? 0) + Number(owner?.body.some(({ mask }) => /def setUp/.test(mask)))) -
    Number(block.header.startsWith('async'));
  return hosts.map((host) => ({ host, fit: fitOf(host) })).sort((a, b) => b.fit - a.fit)[0]?.host;
}

/** What a test's class gives to `self`, beyond what `known` has given already. */
export function membersOf({ owner, text }: Test, known?: Block): Step[] {
  const old = new Set(known?.body.map((member) => member.text));
  const members = owner?.body.filter((member) => !old.has(member.text)) ?? [];
  const helpers = members.flatMap((member): string[] => {
    const block = blockOf(member);
    const [name] = boundBy(member.text);
    if (name === undefined || name.startsWith('test') || SETUPS.includes(name)) return [];
    if (![text, ...members.map((other) => other.text)].some((code) => code.includes(`self.${name}`))) return [];
    if (!block) return [`self.${name} = ${splitOutside(member.text, ASSIGNS).at(-1) ?? ''}`];
    return [member.text, `self.${name} = ${name}${block.keyword === 'def' ? '.__get__(self)' : ''}`];
  });
  const setups = SETUPS.flatMap((name) => {
    const bodyIn = (block?: Block): Block['body'] =>
      block?.body.map(blockOf).find((one) => one?.name === name)?.body ?? [];
    const done = new Set(bodyIn(known).map((statement) => statement.text));
    return observationsOf(
      bodyIn(owner).filter((statement) => !done.has(statement.text) && !statement.text.startsWith('super(')),
    );
  });
  return [
    ...helpers.map((code) => ({ code })),
    ...setups.map(({ code }) => ({ code: withValue(code, 'cls', 'self') })),
  ];
}

/** The decorators that set a scene, as statements that set it for the rest of the script. */
export function sceneryOf({ block, owner }: Test, host?: Test): Step[] {
  const inForce = [...(host?.block.decorators ?? []), ...(host?.owner?.decorators ?? [])];
  const mocks = parametersOf(block).filter((name) => name !== 'self');
  return [...(owner?.decorators ?? []), ...block.decorators.toReversed()].flatMap((decorator) => {
    if (inForce.includes(decorator)) return [];
    if (ENABLED.test(decorator)) return { code: `${decorator}.enable()` };
    return PATCHES.test(decorator) ? { code: `${mocks.shift() ?? '_'} = ${decorator}.start()` } : [];
  });
}

/** Runs a test that the base does not have inside one that it has. */
export function transplanted(source: Seed['source'], test: Test, host: Test): Seed {
  const isSameClass = test.owner?.name === host.owner?.name;
  const steps = [
    ...sceneryOf(test, host),
    ...membersOf(test, isSameClass ? host.owner : undefined),
    ...stepsOf(test).steps,
  ];
  const there = new Set(host.file.support);
  const imported = new Set(host.file.support.filter(isImport).flatMap(boundBy));
  const isThere = (code: string): boolean =>
    test.file.source.path === host.file.source.path &&
    isImport(code) &&
    boundBy(code).every((name) => imported.has(name));
  const support = supportFor(
    steps,
    test.file.support.filter((code) => !there.has(code)),
  ).filter((code) => !isThere(code));
  return seedOf(source, insideOf(host), [...support.map((code) => ({ code })), ...steps]);
}

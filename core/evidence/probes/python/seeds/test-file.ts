import type { CodeFile } from '../../../../repo/code-file';
import type { Step } from './assertions';
import { casesIn, observationsOf, tidied, withCase } from './observations';
import { ASSIGNS } from './names';
import {
  blockOf,
  itemsOf,
  lastBrackets,
  oneLine,
  splitOutside,
  statementsIn,
  type Block,
  type Statement,
} from './statements';

export interface Test {
  file: TestFile;
  /** `Class::test_name`, or the name of a function. */
  id: string;
  text: string;
  block: Block;
  owner?: Block;
  /** The test as it was before a candidate added to it. What it looked at then is left out. */
  older?: Test;
}

export const TEST_FILE = /(^|\/)(test[^/]*|[^/]*_tests?)\.py$/;
const MOST_CASES = 30;

/** A module of tests, or a script, in its parts. */
export class TestFile {
  readonly statements: Statement[];
  readonly tests: Test[] = [];
  readonly classes: Block[] = [];
  /** The top-level statements that are not tests. */
  readonly support: string[] = [];

  constructor(readonly source: Pick<CodeFile, 'path' | 'text'>) {
    this.statements = statementsIn(source.text);
    for (const statement of this.statements) {
      const block = blockOf(statement);
      const count = this.tests.length;
      if (block?.keyword === 'class') this.classes.push(block);
      if (block?.keyword === 'class') for (const member of block.body) this.add(member, block);
      else this.add(statement);
      if (this.tests.length === count) this.support.push(statement.text);
    }
  }

  /** What `inside` calls a test. One in a mixin runs in the first class that takes it in. */
  targetOf({ id, owner, block }: Test): string {
    const isMixin = owner && !/\(.*Test|^class Test/s.test(owner.header);
    const heir = isMixin && this.classes.find((other) => other !== owner && basesOf(other).includes(owner.name ?? ''));
    return `${this.source.path}::${heir ? `${heir.name ?? ''}::${block.name ?? ''}` : id}`;
  }

  private add(statement: Statement, owner?: Block): void {
    const block = /^(async )?def test/m.test(statement.mask) ? blockOf(statement) : undefined;
    if (!block?.name?.startsWith('test')) return;
    this.tests.push({
      file: this,
      id: owner ? `${owner.name ?? ''}::${block.name}` : block.name,
      text: statement.text,
      block,
      owner,
    });
  }
}

export function basesOf({ header }: Block): string[] {
  return itemsOf(lastBrackets(header)?.inside ?? '');
}

export function parametersOf({ header }: Block): string[] {
  return itemsOf(lastBrackets(header.replace(/\s*->.*$/s, ''))?.inside ?? '');
}

/** The test's body as observations, once for each case that it is parametrized with, and the fixtures that it needs. */
export function stepsOf({ block, file, older }: Test): { steps: Step[]; fixtures: string[] } {
  const seenBefore = new Set(older && stepsOf(older).steps.map(({ code }) => code));
  const tables = new Map(
    file.support.map((code) => splitOutside(/^\w+ = [([{]/.test(code) ? code : '', ASSIGNS) as [string, string]),
  );
  let steps = observationsOf(block.body, new Map(tables));
  let fixtures = parametersOf(block).flatMap((parameter) => /\w+/.exec(parameter) ?? []);
  const decorator = block.decorators.find((one) => /^[\w.]*parametrize\(/.test(one));
  const [names = '', table = ''] = itemsOf(lastBrackets(oneLine(decorator ?? ''))?.inside ?? '');
  const targets: string[] = names.match(/\w+/g) ?? [];
  const cases = decorator?.includes('indirect') ? undefined : casesIn(table, tables);
  if (cases) {
    const body = steps;
    steps = cases.slice(0, MOST_CASES).flatMap((values) => {
      const wrapped =
        /^pytest\.param\(/.test(values) && itemsOf(lastBrackets(values)?.inside ?? '').slice(0, targets.length);
      return withCase(targets.join(', '), wrapped ? wrapped.join(', ') : values, body);
    });
    fixtures = fixtures.filter((name) => !targets.includes(name));
  }
  return { steps: tidied(steps.filter(({ code, isLook }) => !isLook || !seenBefore.has(code))), fixtures };
}

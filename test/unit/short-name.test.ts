import { expect, test } from 'vitest';
import { shortNameOf } from '../../server/protocol/short-name';

const namesOf = (ids: string[]) => ids.map((id) => shortNameOf(id, ids));

test('the one folder that candidates share is left out', () => {
  expect(namesOf(['runs/a.patch', 'runs/b.md', '../agent'])).toEqual(['a.patch', 'b.md', '../agent']);
  expect(namesOf(['origin/agent/a', 'origin/agent/b'])).toEqual(['a', 'b']);
});

test('a folder stays where it tells candidates apart', () => {
  for (const ids of [
    ['one/fix.patch', 'two/fix.patch'],
    ['one/a', 'one/b', 'two/c', 'two/d'],
    ['../agent', 'fix'],
  ])
    expect(namesOf(ids)).toEqual(ids);
  expect(namesOf(['runs/a.patch', 'runs/b.patch', 'a.patch'])).toEqual(['runs/a.patch', 'b.patch', 'a.patch']);
});

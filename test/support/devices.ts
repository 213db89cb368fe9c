import { expect } from 'vitest';
import { jsonLines, parseLines, scratch, tinyPatch } from './fixtures';

const GROUPS = [1, 2, 5, 40].map((size) => ({
  id: size,
  issue: 'area should multiply width by height',
  candidates: Array.from({ length: size }, (_, id) => ({
    id,
    patch: tinyPatch(`return ${'width * '.repeat(id % 7)}${id % 9}`),
  })),
}));

/** Ranks groups of several sizes on a device, checks the result against the CPU's, and returns what the run reported. */
export function expectAgreementWithCpu(device: string, env: Record<string, string>) {
  const folder = scratch();
  const [expected, actual] = [['cpu', {}] as const, [device, env] as const].map(([name, variables]) => {
    const { stdout, stderr, status } = folder.run(['rank', '--batch', '-', '--device', name], {
      input: jsonLines(GROUPS),
      env: variables,
    });
    expect(status).toBe(0);
    const rows = parseLines(stdout);
    const probabilities = rows.flatMap(({ candidates }) =>
      candidates.toSorted((a, b) => a.id - b.id).map((one) => one.probability),
    );
    return { probabilities, device: rows.at(-1).device, stderr };
  });
  expect(actual.probabilities).toHaveLength(48);
  expect(actual.probabilities).toEqual(expected.probabilities.map((value) => expect.closeTo(value, 4)));
  return actual;
}

import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { damaged, openReaders, SAMPLES, type Parser } from '../support/fuzz';

const readers = openReaders();
afterAll(async () => (await readers).close());

test.each(Object.keys(SAMPLES) as Parser[])('a damaged %s is read, or refused with a reason', async (parser) => {
  const { read } = await readers;
  for (const sample of SAMPLES[parser]) expect(await read(parser, sample), sample).toBe(true);
  await fc.assert(
    fc.asyncProperty(damaged(parser), async (text) => void (await read(parser, text))),
    { numRuns: Number(process.env.PROPERTY_RUNS ?? 300) },
  );
});

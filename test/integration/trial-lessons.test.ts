import { expect, it } from 'vitest';
import { append, decisionStore } from '../../core/feedback/log';
import { experiencesIn } from '../../core/solve/experiences';
import { Store } from '../../core/store/store';
import { scratch } from '../support/fixtures';

it('teaches no skill that a patch left failing what fails on the base and on every rival', async () => {
  const store = new Store(scratch().init({ 'a.js': '' }).path('.git'));
  const put = (text: string) => decisionStore(store).putBlob(Buffer.from(text));
  const candidate = async (id: string, missed: number) => ({
    ...{ id, hash: id, status: 'ranked' as const, rank: 1, probability: 0.5, verifierProbability: 0.5 },
    ...{ findings: [], added: 1, removed: 1, edit: { patch: await put(id) } },
    tests: {
      ...{ outcome: missed ? ('failed' as const) : ('passed' as const), summary: '', standing: -missed },
      ...{ fixed: 0, broken: 0, stillFailing: 1 + missed, missed, failsOwn: 0, failsRivals: 0 },
    },
  });
  const candidates = [await candidate('unmoved', 0), await candidate('misses', 1)];
  const models = { verifier: 'any', featureVersion: 2 };
  const shown = { time: new Date().toISOString(), issue: await put('issue'), round: 'one', candidates, models };
  await append(store, { kind: 'reject', via: 'command-line', subjects: ['unmoved', 'misses'], shown });

  expect((await experiencesIn(store)).experiences).toMatchObject([
    { id: 'candidate-unmoved', failures: [] },
    { id: 'candidate-misses', failures: ['leaves-tests-failing'] },
  ]);
});

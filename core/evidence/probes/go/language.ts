import type { Language } from '../language';
import { regressionTests } from './regression';
import { seeds } from './seeds';
import { withImports } from './seeds/typed';
import { GoSession } from './session';
import { splitProbe } from './split';

export const go: Language = {
  name: 'go',
  extensions: ['go'],
  compiles: true,
  split: splitProbe,
  open: ({ checkout }) => new GoSession(checkout),
  seeds,
  withImports,
  regressionTests,
};

import type { Language } from '../language';
import { regressionTests } from './regression';
import { seeds } from './seeds';
import { withImports } from './seeds/typed';
import { openSession } from './session';
import { splitProbe } from './split';
import { EXTENSIONS } from './syntax';

export const javascript: Language = {
  name: 'javascript',
  extensions: EXTENSIONS,
  split: (text, name) => Promise.resolve().then(() => splitProbe(text, name)),
  open: openSession,
  seeds,
  withImports,
  regressionTests,
};

import type { Language } from '../language';
import { pythonSeeds } from './seeds';
import { withImports } from './seeds/typed';
import { pythonRegressionTests } from './regression';
import { PythonSession } from './session';
import { splitPython } from './split';

export const python: Language = {
  name: 'python',
  extensions: ['py'],
  split: splitPython,
  open: (subject) => new PythonSession(subject),
  seeds: pythonSeeds,
  withImports,
  regressionTests: pythonRegressionTests,
};

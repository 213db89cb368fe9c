import type { Language } from '../language';
import { pythonSeeds } from './seeds';
import { pythonRegressionTests } from './regression';
import { PythonSession } from './session';
import { splitPython } from './split';

export const python: Language = {
  name: 'python',
  extensions: ['py'],
  split: splitPython,
  open: (subject) => new PythonSession(subject),
  seeds: pythonSeeds,
  regressionTests: pythonRegressionTests,
};

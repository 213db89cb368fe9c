import type { Language } from '../language';
import { PythonSession } from './session';
import { splitPython } from './split';

export const python: Language = {
  name: 'python',
  extensions: ['py'],
  split: splitPython,
  open: (subject) => new PythonSession(subject),
};

import { go } from './go/language';
import { javascript } from './javascript/language';
import type { Language } from './language';
import { python } from './python/language';
import { shell } from './shell';

export const LANGUAGES: readonly Language[] = [python, javascript, go, shell];

import type { Language } from './language';

export const LANGUAGES: readonly Language[] = [];

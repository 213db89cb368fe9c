import { InputError } from '../../support/errors';
import type { Trial } from './compare';
import type { Language, Scene } from './language';
import { LANGUAGES } from './languages';
import { languageOfFile, splitProbe } from './request';
import { shell } from './shell';

/** That of most of the changed files. Where none can be probed, what the user types is a command. */
export function languageTypedFor(changed: readonly string[]): Language {
  const countOf = (language: Language): number => changed.filter((path) => languageOfFile(path) === language).length;
  return LANGUAGES.filter((one) => countOf(one) > 0).sort((a, b) => countOf(b) - countOf(a))[0] ?? shell;
}

/** What the user typed, with the imports that it leaves out. */
export async function typedTrial(text: string, language: Language, scene: Scene): Promise<Trial> {
  if (text.trim() === '') throw new InputError('There is no expression to try.');
  const [extension = ''] = language.extensions;
  const { statements } = await splitProbe({ name: `expression.${extension}`, text }, scene.syntax);
  const script = (await language.withImports?.(statements, scene)) ?? { setup: [], statements };
  return { script, extension, source: 'file', distance: 0 };
}

import type { File } from '@babel/types';
import { InputError, messageOf } from '../../../support/errors';
import { withoutBom } from '../../../support/text';
import { codeOf, parseCode, topLevelOf } from './syntax';

export function splitProbe(source: string, name: string): string[] {
  const text = withoutBom(source);
  let file: File;
  try {
    file = parseCode(text);
  } catch (error) {
    const [, reason = messageOf(error), line = '1'] = /^(.*?)\.? \((\d+):\d+\)$/s.exec(messageOf(error)) ?? [];
    throw new InputError(`${name}, line ${line}: ${reason}.`);
  }
  return topLevelOf(file)
    .map((node) => codeOf(text, node))
    .filter((code) => !/^['"]use strict['"];?$/.test(code));
}

import type { TrialOptions } from '../../checkout/options';
import type { AgentLimits } from '../../llm/agent';
import type { ModelSpec } from '../../llm/model-spec';
import { extensionOf } from '../../patch/file-roles';
import type { SyntaxReader } from '../../repo/syntax';
import { InputError, LimitError } from '../../support/errors';
import { readLimited } from '../../support/read-limited';
import { decodeProse, listOf } from '../../support/text';
import type { Language } from './language';
import { LANGUAGES } from './languages';
import { PROBE_LIMITS } from './script';

export interface ProbeFile {
  /** Its ending gives its language. */
  name: string;
  text: string;
}

export interface ProberChoice {
  model: ModelSpec;
  limits?: Partial<AgentLimits>;
  maxTokens?: number;
}

/** Runs the candidates' code, and with `search` that of the issue too. Give it only on the user's explicit request. */
export interface ProbeOptions extends Omit<TrialOptions, 'test' | 'checks'> {
  /** Finds inputs by itself. */
  search?: boolean;
  /** The time that the search may take. */
  seconds?: number;
  /** Writes probes for the candidates that the search leaves alike. It is sent the issue, the patches and outcomes. */
  prober?: ProberChoice;
  /** Each is run as it is given. */
  files?: readonly ProbeFile[];
  /** Code in the language of the patches, which may leave out its imports. Its last result is kept, whatever it shows. */
  expression?: string;
}

export const DEFAULT_SEARCH_SECONDS = 45;
const LONGEST_SEARCH_SECONDS = 3600;
const MOST_STATEMENTS = 2000;

export function searchSeconds({ seconds = DEFAULT_SEARCH_SECONDS }: ProbeOptions): number {
  if (!(seconds > 0 && seconds <= LONGEST_SEARCH_SECONDS))
    throw new InputError(`The time for a search must be above 0 and at most ${LONGEST_SEARCH_SECONDS} seconds.`);
  return seconds;
}

export function languageOfFile(path: string): Language | undefined {
  return LANGUAGES.find(({ extensions }) => extensions.includes(extensionOf(path)));
}

export async function readProbe(name: string): Promise<ProbeFile> {
  return { name, text: decodeProse(await readLimited(name, PROBE_LIMITS.fileBytes, () => tooLarge(name))) };
}

function tooLarge(name: string): LimitError {
  return new LimitError(`${name} is larger than the limit of ${PROBE_LIMITS.fileBytes / 2 ** 20} MB for a probe.`);
}

export async function splitProbe(
  { name, text }: ProbeFile,
  syntax: SyntaxReader,
): Promise<{ language: Language; extension: string; statements: string[] }> {
  const language = languageOfFile(name);
  const endings = LANGUAGES.flatMap(({ extensions }) => extensions.map((one) => `.${one}`));
  if (!language)
    throw new InputError(
      `${name} is in no language that can be probed. The endings are ${listOf(endings, endings.length)}.`,
    );
  if (Buffer.byteLength(text) > PROBE_LIMITS.fileBytes) throw tooLarge(name);
  if (text.includes('\0')) throw new InputError(`${name} is not text.`);
  const statements = await language.split(text, name, syntax);
  if (statements.length === 0) throw new InputError(`${name} has no statement to run.`);
  if (statements.length > MOST_STATEMENTS)
    throw new LimitError(`${name} has more than the limit of ${MOST_STATEMENTS} statements.`);
  return { language, extension: extensionOf(name), statements };
}

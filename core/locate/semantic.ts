import { Encoders, cosine } from '../inference/encoder';
import type { DeviceChoice, DeviceReport } from '../inference/session';
import { LinedText } from '../repo/syntax-tree';
import { messageOf } from '../support/errors';
import type { Control } from '../support/progress';
import { readable } from '../support/text';
import { confidentSet } from './confident';
import { writtenPart } from './issue/clean';
import type { Localization, RankedLocation } from './localization';
import { blend } from './semantic-blend';
import type { TextReader } from './semantic-sources';

const [TOP_FILES, TOP_FUNCTIONS] = [8, 20];
const [ISSUE_TOKENS, CODE_TOKENS] = [256, 128];
/** Text past this cannot be within the limit of tokens, and would only slow the tokenizer. */
const CHARACTERS_PER_TOKEN = 10;
/** The best on the sample of test/benchmarks/semantic.ts. */
const WEIGHTS = { files: 0.2, locations: 0.3 };

/** To the issue, for the head of each list and in its order. */
export interface Similarities {
  files: number[];
  locations: number[];
  device?: DeviceReport;
}

type Passage = Partial<RankedLocation> & { file: string };

function condensed(text: string, tokens: number): string {
  return readable(text.replace(/\s+/g, ' ').slice(0, tokens * CHARACTERS_PER_TOKEN)).trim();
}

function wordsOf({ file, class_name, function_name, line = 1, end_line }: Passage, source = new LinedText('')): string {
  const name = [class_name, function_name].filter(Boolean).join('.');
  const code = source.text.slice(source.startOf(line), end_line && source.startOf(end_line + 1));
  return condensed(`${file} ${name} ${code}`, CODE_TOKENS);
}

export function blended(found: Localization, similarities: Similarities, weights = WEIGHTS): Localization {
  const files = blend(found.files, similarities.files, weights.files);
  const locations = blend(found.locations, similarities.locations, weights.locations);
  return { ...found, files, locations, confident: confidentSet({ files, locations }) };
}

/** Re-ranks the best files and functions by how close a text encoder finds them to the issue. */
export class SemanticStage {
  private readonly encoders: Encoders;

  constructor(device?: DeviceChoice) {
    this.encoders = new Encoders(device);
  }

  /** If the encoder fails, only a note is added. */
  async rerank(
    found: Localization,
    issue: string,
    encoder: string,
    read: TextReader,
    control: Control = {},
  ): Promise<Localization> {
    if (found.files.length === 0) return found;
    try {
      const similarities = await this.similarities(found, issue, encoder, read, control);
      const { device } = similarities;
      const where = device ? `on ${device.provider}: ${device.reason}` : 'from stored embeddings';
      return { ...blended(found, similarities), notes: [...found.notes, `Re-ranked with ${encoder}, ${where}.`] };
    } catch (error) {
      control.signal?.throwIfAborted();
      const problem = messageOf(error).replace(/\.$/, '');
      return { ...found, notes: [...found.notes, `Ranked without the encoder: ${problem}.`] };
    }
  }

  /** A file counts as its closest function. One with no ranked function counts as its first lines. */
  async similarities(
    found: Localization,
    issue: string,
    encoder: string,
    read: TextReader,
    control?: Control,
  ): Promise<Similarities> {
    const functions = found.locations.slice(0, TOP_FUNCTIONS);
    const files = found.files.slice(0, TOP_FILES).map(({ file }) => file);
    const others = files
      .filter((file) => !functions.some((one) => one.file === file))
      .map((file): Passage => found.locations.find((one) => one.file === file) ?? { file });
    const passages = [...functions, ...others];
    const sources = await read([...new Set(passages.map(({ file }) => file))]);
    const lined = new Map([...sources].map(([file, text]) => [file, new LinedText(text)]));
    const texts = passages.map((passage) => wordsOf(passage, lined.get(passage.file)));
    const question = condensed(writtenPart(issue), ISSUE_TOKENS);
    const [asked = new Float32Array()] = (await this.encoders.embed(encoder, [question], ISSUE_TOKENS, control))
      .vectors;
    const { vectors, device } = await this.encoders.embed(encoder, texts, CODE_TOKENS, control);
    const scores = vectors.map((vector) => cosine(vector, asked));
    return {
      files: files.map((file) => Math.max(...scores.filter((_, index) => passages[index]?.file === file))),
      locations: scores.slice(0, functions.length),
      device,
    };
  }

  close(): Promise<void> {
    return this.encoders.close();
  }
}

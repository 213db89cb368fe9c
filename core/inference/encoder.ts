import { readFile } from 'node:fs/promises';
import pLimit from 'p-limit';
import { writeAtomically } from '../support/atomic-file';
import { cachePath } from '../support/cache-folder';
import { sha256 } from '../support/hash';
import type { Control } from '../support/progress';
import { fetchModel, modelStatus, type ModelStatus } from './model-files';
import type { Precision } from './model-layout';
import { ModelThread } from './model-thread';
import type { DeviceChoice, DeviceReport } from './session';

/** Full precision first: it runs on every device, with the same result. */
const PRECISIONS: Precision[] = ['fp32', 'q8', 'int8', 'fp16', 'q4'];
const TEXTS_PER_STEP = 8;

export function encoderStatus(name: string, control?: Control): Promise<ModelStatus> {
  return modelStatus(name, PRECISIONS, control);
}

export function cosine(a: Float32Array, b: Float32Array): number {
  return a.reduce((sum, value, index) => sum + value * (b[index] ?? 0), 0);
}

async function readVector(path: string): Promise<Float32Array | undefined> {
  const bytes = await readFile(path).catch(() => undefined);
  if (!bytes || bytes.length % 4 !== 0) return undefined;
  const vector = new Float32Array(Uint8Array.from(bytes).buffer);
  // Every vector has length one, which a damaged file would not.
  return Math.abs(cosine(vector, vector) - 1) < 1e-4 ? vector : undefined;
}

/** Text encoders by name. The latest stays loaded until `close`, and vectors are kept on disk by content. */
export class Encoders {
  private thread?: ModelThread<'embed'>;
  private readonly inTurn = pLimit(1);
  private closing = new AbortController();

  constructor(private readonly requested: DeviceChoice = 'auto') {}

  /** `device` is absent if the model has not had to run. */
  embed(
    name: string,
    texts: readonly string[],
    mostTokens: number,
    control: Control = {},
  ): Promise<{ vectors: Float32Array[]; device?: DeviceReport }> {
    const signal = AbortSignal.any([this.closing.signal, ...(control.signal ? [control.signal] : [])]);
    // In turn, so that two requests share one download and neither closes the other's model.
    return this.inTurn(async () => {
      signal.throwIfAborted();
      const thread = await this.threadFor(name, { ...control, signal });
      const vectors = await embedWith(thread, texts, mostTokens, { ...control, signal });
      return { vectors, device: thread.device };
    });
  }

  async close(): Promise<void> {
    this.closing.abort();
    this.closing = new AbortController();
    await this.inTurn(() => this.thread?.close());
  }

  private async threadFor(name: string, control: Control): Promise<ModelThread<'embed'>> {
    const files = await fetchModel(name, PRECISIONS, control);
    if (this.thread?.files.identity === files.identity) return this.thread;
    await this.thread?.close();
    return (this.thread = new ModelThread('embed', files, this.requested));
  }
}

async function embedWith(
  thread: ModelThread<'embed'>,
  texts: readonly string[],
  mostTokens: number,
  { signal, onProgress }: Control,
): Promise<Float32Array[]> {
  const pathOf = (text: string): string =>
    cachePath('embeddings-v1', thread.files.identity.slice(0, 16), sha256(`${mostTokens} ${text}`));
  const known = new Map<string, Float32Array | undefined>();
  for (const text of new Set(texts)) known.set(text, await readVector(pathOf(text)));
  const missing = [...known.keys()].filter((text) => !known.get(text));
  for (let start = 0; start < missing.length; start += TEXTS_PER_STEP) {
    onProgress?.(`Reading with ${thread.files.name}: ${start} of ${missing.length}`);
    const step = missing.slice(start, start + TEXTS_PER_STEP);
    const vectors = await thread.run({ texts: step, mostTokens }, signal);
    const saving = vectors.map((vector, index) => {
      const text = step[index] ?? '';
      known.set(text, vector);
      return writeAtomically(pathOf(text), Buffer.from(vector.buffer));
    });
    // A cache that cannot be written only costs time.
    await Promise.allSettled(saving);
  }
  return texts.flatMap((text) => known.get(text) ?? []);
}

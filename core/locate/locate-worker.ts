import { serve } from '../support/thread';
import { LocateEngine } from './engine';
import type { RankerLevel } from './features';
import type { LocateRequest } from './localization';

/** Without a request, the folder is only prepared. */
export interface LocateJob {
  folder: string;
  request?: LocateRequest;
}

/** The models run on the main thread: `process.exit` aborts the process if a worker is inside ONNX Runtime. */
export type LocateQuestion = { progress: string } | { level: RankerLevel; features: Float32Array };

const engine = new LocateEngine();

serve<LocateQuestion, Float32Array>(
  ({ folder, request }: LocateJob, { signal, ask }) => {
    const control = { signal, onProgress: (progress: string) => void ask({ progress }).catch(() => undefined) };
    const score = (level: RankerLevel, features: Float32Array): Promise<Float32Array> =>
      ask({ level, features }).finally(() => signal.throwIfAborted());
    return request ? engine.locate(folder, request, score, control) : engine.prepare(folder, control);
  },
  // The index is saved before the thread ends.
  () => engine.close().finally(() => process.exit()),
);

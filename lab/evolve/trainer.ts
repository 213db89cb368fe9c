import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { writeJsonLines } from '../../core/store/json-lines';
import { assetPath } from '../../core/support/assets';
import { readRecords } from '../../core/support/json-lines';
import { quoted, runShell } from '../../core/checkout/processes';
import { lastLines } from '../../core/evidence/tests/test-run';
import type { TrainingOptions } from './plan';
import type { RecordedRollout } from './selection';

const PYTHON = process.platform === 'win32' ? '.venv/Scripts/python.exe' : '.venv/bin/python';
const LONGEST_SECONDS = 14 * 24 * 3600;
const alignment = z.object({ task: z.string(), cosine: z.number() });
const update = z.object({ steps: z.number(), largest_change: z.number() });

/** Starts the `socratic` recipe, which takes the gradients. Each call has a folder of its own, and resumes in it. */
export class Trainer {
  private constructor(
    private readonly folder: string,
    private readonly options: TrainingOptions & { signal: AbortSignal; isServedHere: boolean },
  ) {}

  /** Or why there is none. */
  static find(options: Trainer['options']): Trainer | string {
    const folder = resolve(options.folder ?? assetPath('training'));
    if (existsSync(join(folder, PYTHON)) && existsSync(join(folder, 'recipes'))) return new Trainer(folder, options);
    return `training/ is not installed in ${folder}. In a clone, "uv sync --project training" installs it, and --training names it.`;
  }

  /** Returns the folder of a model that is ready to serve. */
  async start(policy: string, out: string): Promise<string> {
    await this.run('start', existsSync(policy) ? resolve(policy) : policy, out);
    return join(out, 'model');
  }

  /** By task. */
  async align(model: string, rollouts: readonly RecordedRollout[], out: string): Promise<Record<string, number>> {
    await this.run('align', model, out, rollouts);
    const rows = await readRecords(join(out, 'alignment.jsonl'), alignment);
    return Object.fromEntries(rows.map(({ task, cosine }) => [task, cosine]));
  }

  async train(
    model: string,
    rollouts: readonly RecordedRollout[],
    out: string,
  ): Promise<z.infer<typeof update> & { model: string }> {
    await this.run('train', model, out, rollouts);
    const [result = { steps: 0, largest_change: 0 }] = await readRecords(join(out, 'update.jsonl'), update);
    return { ...result, model: join(out, 'model') };
  }

  private async run(step: string, model: string, out: string, rollouts?: readonly RecordedRollout[]): Promise<void> {
    const { setting = 'tiny', config, signal, isServedHere } = this.options;
    if (rollouts) await writeJsonLines(`${out}.rollouts.jsonl`, rollouts);
    const values = {
      step,
      'model.name': model,
      ...(rollouts && { rollouts: `${out}.rollouts.jsonl` }),
      ...(!isServedHere && { 'publish.onnx': 'none' }),
    };
    const words = [
      ...[join(this.folder, PYTHON), '-m', 'recipes', 'socratic', '--setting', setting, '--out', out, '--resume'],
      ...(config === undefined ? [] : ['--config', resolve(config)]),
      ...['--set', ...Object.entries(values).map(([key, value]) => `${key}=${JSON.stringify(value)}`)],
    ];
    const settings = { folder: this.folder, mark: out, env: process.env, timeoutSeconds: LONGEST_SECONDS, signal };
    const { exitCode, output } = await runShell(words.map(quoted).join(' '), settings);
    await writeFile(`${out}.log`, output);
    if (exitCode !== 0)
      throw new Error(`The trainer failed, and ${out}.log has its output. It ends:\n${lastLines(output, 8)}`);
  }
}

import { InputError } from '../support/errors';

/** How ONNX exports name their weights: `model.onnx`, `model_quantized.onnx` and so on. */
const SUFFIXES = { fp32: '', fp16: '_fp16', q8: '_quantized', int8: '_int8', q4: '_q4', q4f16: '_q4f16' };
export type Precision = keyof typeof SUFFIXES;

export const POOLING_FILE = '1_Pooling/config.json';
const REQUIRED = ['config.json', 'tokenizer.json', 'tokenizer_config.json'];
const OPTIONAL = ['generation_config.json', 'chat_template.jinja', POOLING_FILE];

export interface ModelLayout<File> {
  precision: Precision;
  subfolder: 'onnx' | '';
  /** The files that hold what does not fit in the ONNX file. */
  externalData: string[];
  files: File[];
}

/** Which of a model's files are needed to run it, at the first of `precisions` that it has. */
export function layoutOf<File extends { path: string }>(
  model: string,
  files: readonly File[],
  precisions: readonly Precision[],
): ModelLayout<File> {
  const paths = files.map(({ path }) => path);
  const choices = precisions.flatMap((precision) =>
    (['onnx', ''] as const).map((subfolder) => {
      return { precision, subfolder, weights: `${subfolder && 'onnx/'}model${SUFFIXES[precision]}.onnx` };
    }),
  );
  const choice = choices.find(({ weights }) => paths.includes(weights));
  if (!choice) {
    throw new InputError(
      `${model} has no ONNX weights such as ${choices[0]?.weights ?? ''}. Use an ONNX export of it.`,
    );
  }
  const missing = REQUIRED.find((name) => !paths.includes(name));
  if (missing) throw new InputError(`${model} has no ${missing}`);
  const { precision, subfolder, weights } = choice;
  const externalData = paths.filter((path) => path !== weights && path.replace(/[._]data(_\d+)?$/, '') === weights);
  const needed = new Set([...REQUIRED, ...OPTIONAL, weights, ...externalData]);
  return { precision, subfolder, externalData, files: files.filter(({ path }) => needed.has(path)) };
}

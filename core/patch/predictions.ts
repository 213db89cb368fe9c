import { PatchError } from './model';

export interface Prediction {
  instanceId?: string;
  model?: string;
  patch: string;
}

/** Reads SWE-bench predictions: one object, a list, a map by instance, or JSON Lines. Undefined for other text. */
export function readPredictions(text: string): Prediction[] | undefined {
  if (!/^\s*[[{]/.test(text) || !text.includes('"model_patch"')) return undefined;
  try {
    return predictionsIn(JSON.parse(text));
  } catch {
    // Not one document, so JSON Lines.
  }
  if (/^(diff --git |@@ )/m.test(text)) return undefined;
  return text.split('\n').flatMap((line, index) => {
    try {
      return line.trim() ? predictionsIn(JSON.parse(line)) : [];
    } catch {
      throw new PatchError('this looks like SWE-bench predictions, but is not valid JSON', index + 1);
    }
  });
}

export function predictionsIn(value: unknown, key?: string): Prediction[] {
  if (typeof value !== 'object' || value === null) return [];
  if (Array.isArray(value)) return value.flatMap((item) => predictionsIn(item));
  const fields: Record<string, unknown> = { ...value };
  if (!('model_patch' in fields)) return Object.entries(fields).flatMap(([name, item]) => predictionsIn(item, name));
  const text = (field: string): string | undefined => (typeof fields[field] === 'string' ? fields[field] : undefined);
  return [
    { instanceId: text('instance_id') ?? key, model: text('model_name_or_path'), patch: text('model_patch') ?? '' },
  ];
}

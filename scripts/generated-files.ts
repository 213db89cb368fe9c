import { configSchema } from '../core/evidence/review/config';
import { referencePage } from './reference-page';

export function generatedFiles(): Record<string, string> {
  return {
    'schemas/patchjury.schema.json': `${JSON.stringify(configSchema(), null, 2)}\n`,
    'docs/reference.md': referencePage(),
  };
}

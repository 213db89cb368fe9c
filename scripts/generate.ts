// Writes the files that are derived from the rules. A test fails if they are out of date.
import { writeFileSync } from 'node:fs';
import { generatedFiles } from './generated-files';

for (const [path, content] of Object.entries(generatedFiles())) writeFileSync(path, content);

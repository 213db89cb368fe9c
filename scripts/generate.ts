// Writes the files that are derived from the rules, the commands and the settings. A test fails if they are out of date.
import { writeFileSync } from 'node:fs';
import { generatedFiles } from './generated-files';

for (const [path, content] of Object.entries(generatedFiles())) writeFileSync(path, content);

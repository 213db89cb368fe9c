import { mkdirSync } from 'node:fs';
import { createVSIX } from '@vscode/vsce';

// The build holds this platform's native runtime, so the package is marked as being for it.
const target = `${process.platform}-${process.arch}`;

mkdirSync('build', { recursive: true });
void createVSIX({
  packagePath: `build/patchjury-${target}.vsix`,
  target,
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
});

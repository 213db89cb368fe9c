// Starts the command from the compiled form that the build has kept, which saves most of the time before its first step.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { wrap } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';

const [filename, cache] = [join(__dirname, 'main.js'), join(__dirname, 'main.cache')];
// Another version of Node passes over the cache by itself.
const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
const script = new Script(wrap(readFileSync(filename, 'utf8')), { filename, cachedData });
if (process.env.PATCHJURY_BUILDING) {
  process.once('exit', () => {
    writeFileSync(`${cache}.draft`, script.createCachedData());
    renameSync(`${cache}.draft`, cache);
  });
}
(script.runInThisContext() as (...scope: unknown[]) => void)(exports, require, module, filename, __dirname);

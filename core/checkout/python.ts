import { existsSync } from 'node:fs';
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { delimiter, dirname, join, resolve } from 'node:path';
import { unlessMissing } from '../support/errors';
import { copyScript, copyTree } from './copy-tree';
import { below, placeInProject, type Place } from './relocate';
import type { Snapshot } from './snapshot';

const SCRIPTS = process.platform === 'win32' ? 'Scripts' : 'bin';
const USUAL_PLACES = ['.venv', 'venv'];

/** Runs as Python starts, once installed packages have put their paths and finders in place. */
const REDIRECT = `
import os, sys
from importlib import machinery, util

def moved(path):
    real = os.path.realpath(path)
    if not os.path.isabs(path) or real.startswith(CHECKOUT + os.sep) or installed(real):
        return path
    for root in WORKTREES:
        if real == root or real.startswith(root + os.sep):
            twin = CHECKOUT + real[len(root):]
            return path if real.startswith(os.path.realpath(sys.base_prefix) + os.sep + "lib") else twin
    return path

def installed(path):
    return not {"site-packages", "dist-packages"}.isdisjoint(path.split(os.sep))

class Redirect:
    @staticmethod
    def find_spec(name, path=None, target=None):
        for finder in FINDERS:
            spec = finder.find_spec(name, path, target)
            if spec and spec.has_location and moved(spec.origin) != spec.origin:
                if not os.path.exists(moved(spec.origin)):
                    raise ModuleNotFoundError("No module named %r" % name, name=name)
                return util.spec_from_file_location(name, moved(spec.origin))
        if path is None and SHADOW_INSTALLED:
            own = machinery.PathFinder.find_spec(name, [CHECKOUT, os.path.join(CHECKOUT, "src")])
            if own and own.has_location and own.submodule_search_locations:
                other = machinery.PathFinder.find_spec(name)
                if other and other.has_location and installed(other.origin):
                    return own
        return None

sys.path[:] = [moved(entry) for entry in sys.path]
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__"):
        for table in (getattr(module, "MAPPING", {}), getattr(module, "NAMESPACES", {})):
            for key, value in table.items():
                table[key] = moved(value) if isinstance(value, str) else [moved(entry) for entry in value]
FINDERS = [f for f in sys.meta_path if "editable" in getattr(f, "__module__", "") and hasattr(f, "find_spec")]
sys.meta_path.insert(0, Redirect)
`;

/** Ours hides any that the interpreter has, so it runs that one too. */
const SITE_CUSTOMIZE = `
import os, sys
if sys.version_info >= (3, 6):
    import _patchjury_redirect
    from importlib import machinery, util
    others = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
    spec = machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(util.module_from_spec(spec))
`;

/**
 * Makes Python in `env` import the project from `checkout`, and install only into environments made under `own` or in
 * the checkout. With `hasSetup`, a copy of the project that is installed is taken to be the one that setup built.
 * Returns the user's environments that these rest on, and where each must be readable.
 */
export async function preparePython(
  { worktrees, dependencies: { virtualEnvironments } }: Snapshot,
  { checkout, own, hasSetup }: { checkout: Place; own: Place; hasSetup: boolean },
  env: Record<string, string>,
): Promise<Place[]> {
  const hooks = below(own, 'python');
  const settings = [
    `CHECKOUT = ${JSON.stringify(checkout.seen)}`,
    `WORKTREES = ${JSON.stringify(worktrees)}`,
    `SHADOW_INSTALLED = ${hasSetup ? 'False' : 'True'}`,
  ];
  await mkdir(hooks.onDisk, { recursive: true });
  await writeFile(join(hooks.onDisk, '_patchjury_redirect.py'), settings.join('\n') + REDIRECT);
  await writeFile(join(hooks.onDisk, 'sitecustomize.py'), SITE_CUSTOMIZE);
  env.PYTHONPATH = [hooks.seen, env.PYTHONPATH].filter(Boolean).join(delimiter);

  const layers = new Map(virtualEnvironments.map(({ place, original }) => [original, below(checkout, place)]));
  const usual = virtualEnvironments.find(({ place }) => USUAL_PLACES.includes(place))?.original;
  const activated = env.VIRTUAL_ENV && existsSync(join(env.VIRTUAL_ENV, 'pyvenv.cfg')) && resolve(env.VIRTUAL_ENV);
  const active = activated && (!usual || placeInProject(worktrees, activated) !== undefined) ? activated : usual;
  if (activated && !layers.has(activated) && active === activated) layers.set(activated, below(own, 'venv'));
  const originals: Place[] = [];
  for (const [onDisk, layer] of layers) {
    // Where the checkout is shown at the project's path, it covers an environment inside the project.
    const isCovered = own.seen !== own.onDisk && placeInProject(worktrees, onDisk) !== undefined;
    const original = { onDisk, seen: isCovered ? join(own.seen, 'environments', String(originals.length)) : onDisk };
    await layEnvironmentOver(original, layer, hooks.seen);
    originals.push(original);
  }

  const layer = active && layers.get(active);
  if (layer) {
    env.VIRTUAL_ENV = layer.seen;
    env.PATH = [join(layer.seen, SCRIPTS), env.PATH].join(delimiter);
    if (!hasSetup) env.UV_NO_SYNC = '1';
  }
  return originals;
}

/** An empty virtual environment that sees the packages of the original. Installers leave those alone. */
async function layEnvironmentOver(original: Place, layer: Place, hooks: string): Promise<void> {
  await copyTree(join(original.onDisk, 'pyvenv.cfg'), join(layer.onDisk, 'pyvenv.cfg'));
  await copyTree(join(original.onDisk, SCRIPTS), join(layer.onDisk, SCRIPTS), {
    retarget: (target, from) => (dirname(target) === '.' ? target : resolve(dirname(from), target)),
    place: (from, to) => copyScript(from, to, (text) => text.replaceAll(original.onDisk, () => layer.seen)),
  });
  const versions = (await unlessMissing(readdir(join(original.onDisk, 'lib')))) ?? [];
  for (const place of [join('Lib', 'site-packages'), ...versions.map((name) => join('lib', name, 'site-packages'))]) {
    if (!existsSync(join(original.onDisk, place))) continue;
    // The second line is for commands that set PYTHONPATH themselves.
    const lines = [
      `import site; site.addsitedir(${JSON.stringify(join(original.seen, place))})`,
      `import sys; sys.path.append(${JSON.stringify(hooks)}); import _patchjury_redirect`,
    ];
    await mkdir(join(layer.onDisk, place), { recursive: true });
    await writeFile(join(layer.onDisk, place, 'patchjury.pth'), `${lines.join('\n')}\n`);
  }
}

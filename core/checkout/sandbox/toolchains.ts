import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { SHELL_WORD, unquoted } from '../shell-words';
import { withHome } from './confinement';
import { entriesOf, homeFolders, hopsOf, statOf, textOf } from './paths';

// Version managers and installers that keep programs in the home folder, where the PATH leads only to their shims.
const IN_HOME = `.nvm .volta .fnm .nodenv .bun .deno .pyenv .rbenv .rvm .gem/ruby .goenv .gvm sdk .rustup .asdf .sdkman
  .jenv .jdks .nix-profile .pixi/envs .conda/envs .virtualenvs .local/lib .local/pipx .local/share/pipx
  .local/share/fnm .local/share/mise .local/share/uv/python .local/share/uv/tools .local/share/virtualenvs
  .local/share/hatch .local/share/pypoetry .cache/pypoetry/virtualenvs Library/Python Library/Java
  .tool-versions .python-version .node-version .nvmrc`.split(/\s+/);
const PATH_VARIABLES = `JAVA_HOME GOROOT RUSTUP_HOME MAVEN_HOME M2_HOME GRADLE_HOME ANDROID_HOME DOTNET_ROOT PYENV_ROOT
  NVM_DIR VOLTA_HOME FNM_DIR ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR CONDA_PREFIX VIRTUAL_ENV GEM_HOME GEM_PATH PYTHONPATH
  NODE_PATH CLASSPATH LD_LIBRARY_PATH LIBRARY_PATH CPATH PKG_CONFIG_PATH PLAYWRIGHT_BROWSERS_PATH SSL_CERT_FILE
  SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE PIP_CERT GIT_SSL_CAINFO`.split(/\s+/);
const PROGRAM_FOLDER = /^(s?bin|condabin)$/;
// After one of these words, the next is a program or a script.
const STARTS_PROGRAM = /^([;&|(\n.]|\w+=.*|-jar|(.*\/)?(source|exec|env|time|(ba|z)?sh|node|tsx|ruby|python[\d.]*))$/;

/** What the user's tools are made of. It holds programs and libraries, and none of the user's own files. */
export function installedToolchains(env: NodeJS.ProcessEnv): string[] {
  const listed = (name: string): string[] => (env[name] ?? '').split(delimiter).filter(isAbsolute);
  const onPath = [...new Set(listed('PATH'))].flatMap((folder) => [
    installationAround(folder),
    ...entriesOf(folder).flatMap((entry) => (entry.isSymbolicLink() ? programAt(join(folder, entry.name)) : [])),
  ]);
  const inHome = homeFolders().flatMap((home) => IN_HOME.map((place) => join(home, place)));
  // It runs a setup command's relay. Electron needs the files beside it.
  const ownNode = process.versions.electron ? [dirname(process.execPath)] : programAt(process.execPath);
  return withWhatTheyNeed([...inHome, ...PATH_VARIABLES.flatMap(listed), ...onPath, ...ownNode]);
}

/** Without one, JavaScript is probed with the Node that runs us, which may be an editor's. */
export function hasNode(env: NodeJS.ProcessEnv): boolean {
  const name = process.platform === 'win32' ? 'node.exe' : 'node';
  return (env.PATH ?? '').split(delimiter).some((folder) => isAbsolute(folder) && statOf(join(folder, name)));
}

/** The programs and scripts that commands name by their path. Other paths in a command may be anything, and stay hidden. */
export function toolchainsNamedIn(commands: readonly string[], folder: string): string[] {
  const programs = commands.flatMap((command) => {
    const words = (command.match(SHELL_WORD) ?? []).map(unquoted);
    return words.flatMap((word, index) => {
      const path = resolve(folder, withHome(word));
      const isProgram = STARTS_PROGRAM.test(words[index - 1] ?? ';') || PROGRAM_FOLDER.test(basename(dirname(path)));
      return word.includes('/') && isProgram && statOf(path)?.isFile() ? programAt(path) : [];
    });
  });
  return withWhatTheyNeed(programs);
}

export function isPythonEnvironment(folder: string): boolean {
  return ['pyvenv.cfg', 'conda-meta'].some((mark) => statOf(join(folder, mark)));
}

/** A virtual environment needs its interpreter, and the projects that are installed in it for editing. */
export function withWhatTheyNeed(paths: readonly string[]): string[] {
  const all = new Set(paths);
  for (const folder of [...all].filter(isPythonEnvironment)) {
    const home = /^home *= *(.*?)\s*$/m.exec(textOf(join(folder, 'pyvenv.cfg')) ?? '')?.[1];
    if (home && isAbsolute(home)) all.add(installationAround(home));
    for (const path of programAt(join(folder, 'bin', 'python')).slice(1)) all.add(path);
    for (const { name } of entriesOf(join(folder, 'lib'))) {
      for (const path of editableProjects(join(folder, 'lib', name, 'site-packages'))) all.add(path);
    }
  }
  return [...all];
}

function editableProjects(packages: string): string[] {
  return entriesOf(packages).flatMap(({ name }) => {
    if (!name.endsWith('.pth') && !name.startsWith('__editable__')) return [];
    const text = textOf(join(packages, name)) ?? '';
    const mapping = /^MAPPING\b.*/m.exec(text)?.[0] ?? '';
    return [...text.split(/\r?\n/), ...mapping.split("'")].filter(isAbsolute);
  });
}

function programAt(path: string): string[] {
  return hopsOf(path).map((hop) => {
    const installation = installationAround(dirname(hop));
    return installation === dirname(hop) ? hop : installation;
  });
}

/** A folder of programs, with the libraries beside it. `~/.local` and a project of the user's hold more than that. */
function installationAround(folder: string): string {
  const packages = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
  if (packages || !PROGRAM_FOLDER.test(basename(folder))) return packages ?? folder;
  const parent = dirname(folder);
  const has = (name: string): boolean => statOf(join(parent, name)) !== undefined;
  const isPersonal = homeFolders().includes(parent) || basename(parent) === '.local' || has('.git');
  return !isPersonal && (isPythonEnvironment(parent) || ['lib', 'libexec', 'pkg/tool'].some(has)) ? parent : folder;
}

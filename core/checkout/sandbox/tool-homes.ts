import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { isSecret } from '../environment';
import { homeFolders, textOf } from './paths';

/** Where package managers and compilers keep their caches and settings, by their own documented rules. */
export interface ToolHomes {
  /** Folders outside the home folder that stand in for a part of it. */
  folders: string[];
  /** Downloads that a build cannot do without. */
  stores: string[];
  /** What a tool would make or fetch again, and must be able to write. */
  caches: string[];
  /** Go compiles its whole standard library into this, so what a run adds is worth keeping for the next. */
  goBuilds: string;
  /** The text of each file of settings, without credentials. */
  settings: Map<string, string>;
}

/** Variables that name a folder in which a tool writes. */
export const HOME_VARIABLES = [
  ...['CACHE', 'CONFIG', 'DATA', 'STATE'].map((kind) => `XDG_${kind}_HOME`),
  ...['HOME', 'XDG_RUNTIME_DIR', 'CARGO_HOME', 'GRADLE_USER_HOME'],
];

const IS_MAC = process.platform === 'darwin';

function folderOf(value: string | undefined, ...otherwise: string[]): string {
  return value && isAbsolute(value) ? value : join(...otherwise);
}

function goSettingsFile(env: NodeJS.ProcessEnv): string {
  const usual = IS_MAC ? join(homedir(), 'Library/Application Support') : (env.APPDATA ?? join(homedir(), '.config'));
  return folderOf(env.GOENV, folderOf(IS_MAC ? undefined : env.XDG_CONFIG_HOME, usual), 'go', 'env');
}

/** What `go env -w` has stored. */
export function goSettings(env: NodeJS.ProcessEnv): Record<string, string> {
  const text = env.GOENV === 'off' ? '' : (textOf(goSettingsFile(env)) ?? '');
  return Object.fromEntries([...text.matchAll(/^(\w+)=(.*?)\r?$/gm)].map(([, name = '', value = '']) => [name, value]));
}

export function toolHomes(env: NodeJS.ProcessEnv): ToolHomes {
  const home = homedir();
  const cache = folderOf(env.XDG_CACHE_HOME, home, IS_MAC ? 'Library/Caches' : '.cache');
  const config = folderOf(env.XDG_CONFIG_HOME, home, '.config');
  const data = folderOf(env.XDG_DATA_HOME, home, IS_MAC ? 'Library' : '.local/share');
  const cargo = folderOf(env.CARGO_HOME, home, '.cargo');
  const go = { ...goSettings(env), ...env };
  const maven = homeFolders().map((folder) => join(folder, '.m2'));
  const gradle = homeFolders().map((folder) => folderOf(env.GRADLE_USER_HOME, folder, '.gradle'));
  const inEach = (folders: string[], ...names: string[]): string[] =>
    folders.flatMap((folder) => names.map((name) => join(folder, name)));
  const settings = [
    goSettingsFile(env),
    join(dirname(goSettingsFile(env)), 'telemetry', 'mode'),
    ...inEach([cargo], 'config.toml', 'config'),
    ...inEach(maven, 'settings.xml', 'toolchains.xml'),
    ...inEach(gradle, 'gradle.properties'),
    ...inEach([home], '.npmrc', '.yarnrc', '.yarnrc.yml', '.pip/pip.conf', '.mavenrc', '.condarc'),
    ...inEach([config], 'pip/pip.conf', 'uv/uv.toml', 'pnpm/rc', 'pypoetry/config.toml', 'mise/config.toml'),
  ];
  return {
    folders: HOME_VARIABLES.flatMap((name) => env[name] ?? []).filter(isAbsolute),
    stores: [
      folderOf(go.GOMODCACHE, folderOf(go.GOPATH?.split(delimiter)[0], home, 'go'), 'pkg', 'mod'),
      ...inEach([cargo], 'registry', 'git'),
      ...maven.flatMap((folder) => [mavenRepository(folder), join(folder, 'wrapper')]),
      folderOf(env.COREPACK_HOME, folderOf(env.XDG_CACHE_HOME, home, '.cache'), 'node', 'corepack'),
      join(folderOf(env.PNPM_HOME, data, 'pnpm'), '.tools'),
      ...inEach([cache], 'ms-playwright', 'puppeteer', 'Cypress'),
    ],
    caches: [
      join(folderOf(env.npm_config_cache, home, '.npm'), '_cacache'),
      join(folderOf(env.npm_config_cache, home, '.npm'), '_npx'),
      folderOf(env.npm_config_store_dir, folderOf(env.PNPM_HOME, data, 'pnpm'), 'store'),
      folderOf(env.PIP_CACHE_DIR, cache, 'pip'),
      folderOf(env.UV_CACHE_DIR, cache, 'uv'),
      ...inEach([cache], 'yarn', 'pnpm', 'deno'),
      ...inEach([home], '.yarn/berry', '.nuget/packages'),
      ...inEach(gradle, 'caches', 'wrapper', 'jdks'),
    ],
    goBuilds: folderOf(go.GOCACHE, cache, 'go-build'),
    settings: new Map(
      settings.flatMap((path) => {
        const text = textOf(path);
        return text === undefined ? [] : [[path, withoutCredentials(text)] as const];
      }),
    ),
  };
}

function mavenRepository(folder: string): string {
  const settings = (textOf(join(folder, 'settings.xml')) ?? '').replace(/<!--[^]*?-->/g, '');
  const chosen = /<localRepository>\s*(.*?)\s*</.exec(settings)?.[1];
  return folderOf(chosen?.replace('${user.home}', dirname(folder)), folder, 'repository');
}

/** A shared build folder is dropped too, as each checkout has its own. */
function withoutCredentials(text: string): string {
  const plain = text.replace(/(?<=:\/\/)[^/\s]*@/g, '');
  if (plain.trimStart().startsWith('<')) {
    return plain.replace(
      /<(servers|[\w.-]+)>([^<]*)<\/\1>|<servers>[^]*?<\/servers>/g,
      (element, name = 'secret', value = '') => (isSecret(String(name), String(value)) ? '' : element),
    );
  }
  const isKept = (line: string): boolean => {
    const [, name = '', value = ''] = /^\s*(?:\/\/\S*:)?([^=:]*?)\s*[=:]\s*(.*)/.exec(line) ?? [];
    const inline = /\b(token|password)\s*=/i.test(value);
    return !inline && !/^(target|build)-dir$/.test(name) && !isSecret(name.replace(/^npm(?=Auth)|\W/g, '_'), value);
  };
  return plain.split('\n').filter(isKept).join('\n');
}

// What people and agents put in a working tree to make it run. It is no part of a change.

const anyOf = (...names: string[]): RegExp => new RegExp(`(^|/)(${names.join('|')})$`, 'i');

const TEMPLATE = /(^|[._-])(examples?|samples?|templates?|tmpl|tpl|dist|defaults?|schema)([._-]|$)/i;
const SOURCE_CODE = /\.([cm]?[jt]sx?|py|rb|go|rs|java|php|md|pub)$/i;
const CREDENTIALS = anyOf(
  String.raw`\.env(rc)?([._-][^/]*)?`,
  String.raw`[^/]+\.env(\.(local|dev|development|test|staging|prod|production|bak))?`,
  String.raw`\.(flaskenv|dev\.vars|secrets?|pgpass|my\.cnf|pypirc|git-credentials|htpasswd|s3cfg|boto|dockercfg)`,
  String.raw`[._]netrc|pgpass\.conf|\.vault[_-](token|pass(word)?(\.txt)?)|kubeconfig|\.kube/config`,
  String.raw`id_(rsa|dsa|ecdsa|ed25519)([._-][^/]*)?|[^/]+\.(p12|pfx|jks|keystore|ppk|tfstate(\.backup)?)`,
  String.raw`\.(aws|gem|cargo)/credentials(\.toml)?|\.docker/config\.json|\.ssh/[^/]+|config/master\.key`,
  String.raw`\.?(credentials|secrets?)(\.local)?\.(json|toml|ya?ml|tfvars)|terraform\.tfvars`,
  String.raw`(client_secret|service[_-]?account)[^/]*\.json`,
);
// These names are as often those of plain settings or public certificates, so the text decides.
const SOMETIMES_CREDENTIALS = anyOf(
  String.raw`\.npmrc|\.yarnrc(\.yml)?|pip\.(conf|ini)|auth\.json|(gradle|local)\.properties|[^/]+\.(pem|key|p8)`,
);
const SECRET_TEXT = /PRIVATE KEY-----|(_auth|token|password|secret)\w*"?\s*[=:]\s*"?[^\s"$]|:\/\/[^\s/:@]+:[^\s/@$]+@/i;

const PACKAGES = /^(node_modules|bower_components|__pypackages__|\.?(venv|virtualenv)([._-].*|\d+)?|\.tox|\.nox)$/;
// As folders, these may be source code.
const PACKAGES_IF_LINKED = /^(\.?env|vendor|site-packages)$/;

/** Whether `isCredentialFile` needs the file's text to answer. */
export function dependsOnText(path: string): boolean {
  return SOMETIMES_CREDENTIALS.test(path);
}

/** Templates such as `.env.example` are not. Without its text, a file such as `.npmrc` is not either. */
export function isCredentialFile(path: string, text = ''): boolean {
  if (path.endsWith('application_default_credentials.json')) return true;
  const name = path.slice(path.lastIndexOf('/') + 1);
  if (TEMPLATE.test(name) || SOURCE_CODE.test(name)) return false;
  return CREDENTIALS.test(path) || (dependsOnText(path) && SECRET_TEXT.test(text));
}

/** For a symbolic link: whether it, or what it leads to, is named like a folder of installed packages. */
export function isPackagesLink(path: string, target = ''): boolean {
  const lastOf = (text: string): string => text.split(/[\\/]/).findLast(Boolean) ?? '';
  const leavesTree = /^([\\/]|[a-z]:|\.\.[\\/])/i.test(target);
  return (
    [path, target].some((one) => PACKAGES.test(lastOf(one))) || (leavesTree && PACKAGES_IF_LINKED.test(lastOf(path)))
  );
}

/** The outermost folder above a file that holds installed packages by its name alone, such as `web/node_modules`. */
export function packagesFolderOf(path: string): string | undefined {
  const folders = path.split('/').slice(0, -1);
  // A folder called `venv` may be a package's own code. A real one has `lib`, `bin` or `pyvenv.cfg` in it.
  const isInstalled = (name: string, index: number): boolean =>
    PACKAGES.test(name) &&
    (!/^(venv|virtualenv)/.test(name) ||
      /^(lib(64)?|bin|include|share|scripts|pyvenv\.cfg)$/i.test(path.split('/')[index + 1] ?? ''));
  const index = folders.findIndex(isInstalled);
  return index === -1 ? undefined : folders.slice(0, index + 1).join('/');
}

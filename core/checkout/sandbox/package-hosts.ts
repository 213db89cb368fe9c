import { join } from 'node:path';
import { textOf } from './paths';
import type { ToolHomes } from './tool-homes';

// A company's name server may lead these to a cache on its own network.
const PUBLIC_REGISTRIES = `registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com pypi.org files.pythonhosted.org
  index.crates.io static.crates.io proxy.golang.org sum.golang.org repo.maven.apache.org repo1.maven.org
  plugins.gradle.org services.gradle.org rubygems.org index.rubygems.org api.nuget.org conda.anaconda.org`.split(/\s+/);
const PROJECT_SETTINGS = `.npmrc .yarnrc .yarnrc.yml pyproject.toml uv.toml requirements.txt Pipfile .cargo/config.toml
  pom.xml .mvn/settings.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts Gemfile`.split(/\s+/);
const NAMES_A_REGISTRY = /REGISTRY|REGISTRIES|INDEX|MIRROR|FIND_LINKS|CHANNEL|^GO(PROXY|SUMDB)$/i;
const WEB_ADDRESS = /https?:\/\/[^\s"'`<>,|;)/]+/g;
const LOOPBACK = /(?<![\w.-])(localhost|127\.0\.0\.1|\[?::1\]?)(?![\w.-])/;

/** Where a setup command may connect although it is no public address, each as `host:port`. */
export function packageHosts(setup: string, usersRoot: string | undefined, homes: ToolHomes): Set<string> {
  const files = ['/etc/pip.conf', ...(usersRoot ? PROJECT_SETTINGS.map((name) => join(usersRoot, name)) : [])];
  const variables = Object.entries(process.env).flatMap(([name, value]) => (NAMES_A_REGISTRY.test(name) ? value : []));
  const text = [setup, ...files.map(textOf), ...homes.settings.values(), ...variables].join('\n');
  const named = (text.match(WEB_ADDRESS) ?? []).filter((address) => URL.canParse(address)).map((one) => new URL(one));
  // A command can give a port in many ways, such as `-h localhost -p 5432`.
  const ports = LOOPBACK.test(setup) ? (setup.match(/(?<![\w.])\d{2,5}(?![\w.])/g) ?? []) : [];
  return new Set([
    ...PUBLIC_REGISTRIES.map((host) => `${host}:443`),
    ...named.map(({ hostname, port, protocol }) => `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`),
    ...ports.map((port) => `localhost:${port}`),
  ]);
}

export function loopbackPorts(hosts: ReadonlySet<string>): number[] {
  return [...new Set([...hosts].filter((host) => LOOPBACK.test(host)).map((host) => Number(host.split(':').at(-1))))];
}

import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { delimiter, join, sep } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { REDACTED } from '../support/redact';
import { enclose } from './enclose';
import { FOR_PNPM, trialEnvironment, withheldValues } from './environment';
import { placePackages } from './packages';
import { runShell, type ShellResult, type Talk } from './processes';
import { preparePython } from './python';
import { asPattern, placeInProject } from './relocate';
import type { TrialOptions } from './options';
import { adviceOn } from './sandbox/advice';
import type { Mount } from './sandbox/backend';
import type { Cell } from './sandbox/cell';
import { packageHosts } from './sandbox/package-hosts';
import { goSettings } from './sandbox/tool-homes';
import type { Site } from './site';

const DEFAULT_TIMEOUT_SECONDS = 600;

/** Runs commands in a checkout: with the project's dependencies, without the user's secrets, and in the sandbox. */
export class Runner {
  private readonly secrets = withheldValues(process.env);

  private constructor(
    private readonly site: Site,
    private readonly options: TrialOptions,
    readonly env: Record<string, string>,
    private readonly packageMounts: () => Promise<Mount[]>,
    private readonly cell: Cell | undefined,
  ) {}

  /** Once the checkout has its files. */
  static async prepare(site: Site, options: TrialOptions): Promise<Runner> {
    const { snapshot, project, own, temporary, relocation } = site;
    const hasSetup = options.setup !== undefined;
    const packageMounts = await placePackages(site, hasSetup);
    await mkdir(temporary.onDisk, { recursive: true });

    // The variable that we add to would hide the flags that `go env -w` has stored.
    const inherited = { ...process.env, GOFLAGS: process.env.GOFLAGS || goSettings(process.env).GOFLAGS };
    const env = trialEnvironment(inherited, (path) => relocation.path(path));
    for (const name of ['TMPDIR', 'TMP', 'TEMP']) env[name] = temporary.seen;
    const packages = snapshot.dependencies.nodeModules.find(({ place }) => place === 'node_modules');
    if (packages) env.PATH = [join(project.seen, 'node_modules', '.bin'), env.PATH].join(delimiter);
    if (packages && existsSync(join(packages.original, '.pnpm'))) Object.assign(env, FOR_PNPM);
    const environments = await preparePython(snapshot, { checkout: project, own, hasSetup }, env);
    const cell = await enclose(site, options, environments);
    return new Runner(site, options, { ...env, ...cell?.variables(env) }, packageMounts, cell);
  }

  /** The output has no colour and no withheld values, and its paths are relative, so that it compares with others. */
  async run(command: string, isSetup: boolean, talk?: Talk): Promise<ShellResult> {
    const { cell, env } = this;
    const { project, relocation, snapshot, machine, signal } = this.site;
    const { wrapper, allowNetwork, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = this.options;
    // The end of one command ends all that has its mark.
    const mark = talk && `${project.onDisk}-${randomUUID()}`;
    const settings = { folder: project.onDisk, mark, env, timeoutSeconds, signal, talk };
    const line = relocation.command(command);
    const hasNetwork = allowNetwork === true;
    const result = cell
      ? await cell.run(line, {
          ...settings,
          seenFolder: project.seen,
          hasNetwork,
          packageHosts: isSetup && machine ? packageHosts(command, snapshot.usersRoot, machine.homes) : undefined,
          mounts: isSetup ? [] : await this.packageMounts(),
        })
      : await runShell(line, { ...settings, wrapper });
    const output = stripVTControlCharacters(result.output);
    const obstacles = { hasNetwork, isSetup, root: snapshot.root, isHidden: (path: string) => this.hides(path) };
    const advice = cell && result.exitCode !== 0 ? adviceOn(output, obstacles) : [];
    return { ...result, output: this.presentable(output), advice };
  }

  presentable(text: string): string {
    const { project, own, aside, temporary } = this.site;
    // A short path such as /app is also a part of other paths.
    const top = new RegExp(`(?<![\\w.-])${asPattern(project.seen)}(?:(\\${sep})|(?![\\w.-]))`, 'g');
    const relative = text
      .replaceAll(`file://${project.seen}/`, '')
      .replace(top, (_, slash) => (slash ? '' : '.'))
      .replaceAll(temporary.onDisk, `…${sep}tmp`)
      .replaceAll(own.seen === own.onDisk ? aside : own.seen, '…');
    return this.secrets.reduce((result, secret) => result.replaceAll(secret, REDACTED), relative);
  }

  /** Whether the user has this real path, and commands neither have it nor a version of their own. */
  private hides(path: string): boolean {
    const { snapshot, project } = this.site;
    const place = placeInProject(snapshot.worktrees, path);
    if (place === undefined) return this.cell?.hides(path) ?? false;
    return !place.split(sep).includes('node_modules') && !existsSync(join(project.onDisk, place));
  }
}

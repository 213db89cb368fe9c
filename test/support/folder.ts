import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { confined } from './confinement';

export const PROJECT = resolve(__dirname, '..', '..');
export const CLI = join(PROJECT, 'dist', 'cli.js');

/** `null` deletes. */
export type Files = Record<string, string | Buffer | { link: string } | { executable: string | Buffer } | null>;

/** A real folder, and the real git and patchjury run in it. */
export class Folder {
  constructor(readonly root: string) {}

  static temporary() {
    return new Folder(fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'patchjury-test-'))));
  }

  path(name: string) {
    return join(this.root, name);
  }

  folder(name: string) {
    fs.mkdirSync(this.path(name), { recursive: true });
    return new Folder(this.path(name));
  }

  write(files: Files) {
    for (const name of Object.keys(files)) if (files[name] === null) fs.rmSync(this.path(name), { recursive: true });
    for (const [name, content] of Object.entries(files)) {
      if (content === null) continue;
      const path = this.path(name);
      fs.mkdirSync(dirname(path), { recursive: true });
      fs.rmSync(path, { force: true, recursive: true });
      if (typeof content === 'string' || Buffer.isBuffer(content)) fs.writeFileSync(path, content);
      else if ('link' in content) fs.symlinkSync(content.link, path);
      else fs.writeFileSync(path, content.executable, { mode: 0o755 });
    }
    return this;
  }

  read(name: string) {
    return fs.readFileSync(this.path(name), 'utf8');
  }

  /** Every file and folder but .git, with its kind, permissions and bytes. */
  snapshot(below = ''): Record<string, string> {
    const entries = fs.readdirSync(this.path(below)).filter((name) => name !== '.git');
    return Object.assign(
      {},
      ...entries.map((entry) => {
        const name = join(below, entry);
        const stats = fs.lstatSync(this.path(name));
        if (stats.isSymbolicLink()) return { [name]: `link ${fs.readlinkSync(this.path(name))}` };
        if (stats.isDirectory()) return { [name]: 'folder', ...this.snapshot(name) };
        return { [name]: `${(stats.mode & 0o777).toString(8)} ${fs.readFileSync(this.path(name), 'latin1')}` };
      }),
    );
  }

  gitBytes(...args: string[]) {
    return execFileSync('git', args, { maxBuffer: 2 ** 30, cwd: this.root, stdio: 'pipe' });
  }

  git(...args: string[]) {
    return this.gitBytes(...args).toString();
  }

  init(files: Files) {
    this.git('init', '-q', '-b', 'main');
    return this.commit(files);
  }

  commit(files: Files, message = 'Change') {
    this.write(files).git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', message);
    return this;
  }

  branch(name: string, files: Files) {
    this.git('checkout', '-q', '-b', name);
    this.commit(files).git('checkout', '-q', '-');
    return this;
  }

  /** The patch that git makes of these edits. The working tree is left as it was. */
  diff(files: Files, ...flags: string[]) {
    this.write(files).git('add', '-A');
    const patch = this.gitBytes('diff', '--cached', '--binary', ...flags);
    this.git('reset', '-q', '--hard');
    return patch;
  }

  run(args: string[], { input, env }: { input?: string | Buffer; env?: Record<string, string> } = {}) {
    const options = { cwd: this.root, input, env: { ...process.env, ...env }, maxBuffer: 2 ** 28 };
    return spawnSync(process.execPath, [CLI, ...confined(args)], { ...options, encoding: 'utf8' });
  }

  json(command: string, args: string[], options?: Parameters<Folder['run']>[1]) {
    const { status, stdout, stderr } = this.run([command, '--format', 'json', ...args], options);
    if (status !== 0) throw new Error(`exit ${status}: ${stderr}`);
    return JSON.parse(stdout);
  }

  remove() {
    fs.rmSync(this.root, { recursive: true, force: true });
  }
}

import { posix } from 'node:path';
import { importPathOf, type Module, type Packages } from './packages';
import type { Plan, Step } from './plan';
import { importLine, type Import } from './statement';
import { bracketed, listIn, namesIn } from './tokens';

export const RUNNER_FOLDER = 'patchjuryprobe';
export const HELD_ARGUMENT = 'patchjuryArgument';
const PROBE = 'patchjuryProbe';

/** What a line of a generated file came from. */
export type Origin = { plans: Plan[]; imported: string } | { plan: Plan; step: Step };

export interface GeneratedFile {
  /** From the top of the checkout. */
  path: string;
  lines: { text: string; origin?: Origin }[];
}

/** Scripts with the same key can be in one program without seeing anything of each other. */
export function buildKeyOf(plan: Plan, packages: Packages): string {
  const globals = plan.live.filter(({ isGlobal }) => isGlobal).map(({ text }) => text);
  const unnamed = [...plan.imports.keys()].filter((name) => name.startsWith('_'));
  const own = globals.length > 0 ? [fileKeyOf(plan), globals] : [];
  return JSON.stringify([plan.module?.folder, mainFolderOf(plan, packages), unnamed, own]);
}

export function fileKeyOf(plan: Plan): string {
  return JSON.stringify([plan.home?.path, importsUsed(plan).map(([, one]) => importLine(one))]);
}

/** An internal package can be imported only from below its parent. A command is its own program. */
function mainFolderOf({ home, imports, module }: Plan, packages: Packages): string {
  if (home?.name === 'main') return home.folder;
  const folders = home ? [home.folder] : [...imports.values()].flatMap(({ path }) => packages.folderOf(path) ?? []);
  const parents = folders.flatMap((folder) => /^(.*)\/internal(\/|$)/.exec(folder)?.[1] ?? []);
  return posix.join(parents.sort((a, b) => b.length - a.length)[0] ?? module?.folder ?? '.', 'patchjurymain');
}

function importsUsed(plan: Plan): [string, Import][] {
  const used = new Set(plan.live.flatMap(({ uses }) => uses));
  return [...plan.imports].filter(([name]) => used.has(name) || /^[._]/.test(name));
}

/** One program for these scripts, with a file for each set of imports. */
export function programOf(
  plans: readonly Plan[],
  module: Module,
  packages: Packages,
): { main: string; files: GeneratedFile[] } {
  const main = mainFolderOf(plans[0] as Plan, packages);
  const runner = `import patchjury "${importPathOf(module, posix.join(module.folder, RUNNER_FOLDER))}"`;
  const files = new Map<string, GeneratedFile & { plans: Plan[] }>();
  for (const [index, plan] of plans.entries()) {
    const file = files.get(fileKeyOf(plan)) ?? {
      path: posix.join(plan.home?.folder ?? main, `zz_probe${files.size}.go`),
      lines: [],
      plans: [],
    };
    const add = (code: string, origin?: Origin): void =>
      void file.lines.push(...code.split('\n').map((text) => ({ text, origin })));
    if (file.plans.push(plan) === 1) {
      files.set(fileKeyOf(plan), file);
      add(`package ${plan.home?.name ?? 'main'}\n${runner}`);
      for (const [imported, one] of importsUsed(plan)) add(importLine(one), { plans: file.plans, imported });
      for (const step of plan.live.filter(({ isGlobal }) => isGlobal)) add(step.text, { plan, step });
    }
    add(`func init() { patchjury.Scripts[${index}] = func(${PROBE} *patchjury.Probe) {`);
    for (const step of plan.live) {
      const at = plan.steps.indexOf(step);
      add(`${PROBE}.Begin(${at}, ${String(at < plan.setup)}); ${codeOf(step, plan)}; ${PROBE}.End()`, { plan, step });
    }
    add('} }');
  }
  const homes = new Set(plans.flatMap(({ home }) => (home && home.name !== 'main' ? `import _ "${home.path}"` : [])));
  const isCommand = plans[0]?.home?.name === 'main';
  // Files start in the order of their names, so a command is taken over once all of it is ready.
  const entry = ['package main', runner, ...homes, `func ${isCommand ? 'init' : 'main'}() { patchjury.Main() }`];
  return {
    main,
    files: [...files.values(), { path: posix.join(main, 'zzz_probe.go'), lines: entry.map((text) => ({ text })) }],
  };
}

function codeOf(step: Step, plan: Plan): string {
  const { text, kind, declares } = step;
  if (step.isGlobal) return '';
  if (kind === 'var') return [text, ...declares.map((name) => `_ = ${name}`)].join('; ');
  if (kind === 'type' || kind === 'const') return text;
  if (kind === 'action') return `${PROBE}.Try(func() { ${text} })`;
  const earlier = plan.steps.slice(0, plan.steps.indexOf(step)).filter((one) => one.kind === 'var' && !one.excluded);
  const { held, watched, call } = watchedIn(
    text,
    earlier.flatMap((one) => one.declares),
    step.isPlain,
  );
  const isVoid = step.isVoid ?? isPrinting(text);
  const watches = watched.map(({ label, name }) => `${PROBE}.Watch("${label}", &${name})`);
  return `${PROBE}.Try(func() { ${[...held, ...watches, isVoid ? call : `${PROBE}.Value(${call})`].join('; ')} })`;
}

/** Its count of bytes is of no interest. */
export function isPrinting(text: string): boolean {
  return /^fmt\.(Print|Fprint)\w*$/.test(bracketed(text, ')')?.head ?? '');
}

/** The variables that an expression passes, and its arguments that are made on the spot, which get variables. */
export function watchedIn(
  text: string,
  variables: readonly string[],
  isPlain = false,
  prefix = HELD_ARGUMENT,
): { held: string[]; watched: { label: string; name: string }[]; call: string } {
  const passed = namesIn(text).filter(({ text: name, depth }) => depth > 0 && variables.includes(name));
  const watched = [...new Set(passed.map((name) => name.text))].map((name) => ({ label: name, name }));
  const outer = isPlain || isPrinting(text) ? undefined : bracketed(text, ')');
  const held: string[] = [];
  const values = listIn(outer?.head ? outer.inside : '').map((value, index) => {
    const isMade = /[)}]$/.test(value) && !/^(func|u?int\d*|float\d*|string|rune|byte|len)\b|^[(\d"-]/.test(value);
    if (!isMade || namesIn(value).some((name) => variables.includes(name.text))) return value;
    held.push(`${prefix}${index + 1} := ${value}`);
    watched.push({ label: `argument ${index + 1}`, name: `${prefix}${index + 1}` });
    return `${prefix}${index + 1}`;
  });
  return { held, watched, call: held.length > 0 ? `${outer?.head ?? ''}(${values.join(', ')})` : text };
}

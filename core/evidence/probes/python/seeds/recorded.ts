import * as z from 'zod/mini';
import { definitionAround } from '../../../../repo/definitions';
import { hasWord } from '../../../../repo/words';
import type { Seed } from '../../language';
import type { RunLimits, Script } from '../../script';
import { DJANGO_APP } from './django';
import { isExpression } from './names';
import type { Project } from './project';
import { indented } from './statements';

const MOST = { targets: 6, notes: 4, statements: 6, writes: 4 };
const WRITE =
  /^\s*self((?:\.[a-z]\w*|\[(?:'\w+'|"\w+"|\d+)\])+?)(?: [+|]?= |\.(?:append|add|update|extend|setdefault)\()/;

const Note = z.object({
  target: z.string(),
  statement: z.int(),
  call: z.int(),
  code: z.string(),
  imports: z.array(z.string()),
  isLive: z.boolean(),
  isBound: z.boolean(),
});
type Note = z.infer<typeof Note>;

/** A seed, with those of its statements that reach changed lines. */
export interface Reaching {
  seed: Seed;
  at: number[];
}

/** The changed functions that every candidate still has, with the same parameters. */
function targetsOf({ symbols, scene }: Project): string[] {
  const removed = scene.candidates.flatMap(({ files }) =>
    files.flatMap((file) => file.removed.map(({ code }) => code)),
  );
  return symbols
    .filter(
      ({ symbol, change }) =>
        change === 'modified' && !removed.some((code) => code.includes(`def ${symbol.split('.').at(-1) ?? ''}(`)),
    )
    .slice(0, MOST.targets)
    .map(({ file, symbol }) => `${file}::${symbol}`);
}

/** Printing a value also runs what is lazy in it. */
function within(header: string, code: string): string {
  return `with ${header}:\n${indented(isExpression(code) ? `print(${code})` : code)}`;
}

/** The calls of changed functions that these scripts make: direct where the arguments can be written as code. */
export async function recordedCalls(
  project: Project,
  reaching: readonly Reaching[],
  limits: RunLimits,
): Promise<Seed[]> {
  const targets = targetsOf(project);
  if (targets.length === 0) return [];
  const scripts = reaching.map(({ seed: { script }, at }): Script => {
    const followed = at.slice(0, MOST.statements);
    const statements = script.statements
      .slice(0, (followed.at(-1) ?? 0) + 1)
      .map((code, index) =>
        followed.includes(index)
          ? within(`_record.recording(${JSON.stringify(targets)}, ${index}, globals())`, code)
          : code,
      );
    return {
      setup: script.setup,
      statements: [
        'from _patchjury import record as _record',
        ...statements,
        ...Array<string>(MOST.notes).fill('_record.print_note()'),
      ],
    };
  });
  const runs = await project.scene.runOnBase(scripts, limits);
  return Array.from({ length: MOST.notes }, (_, turn) =>
    reaching.flatMap(({ seed }, index) => {
      const note = noteIn(runs[index]?.outcomes.at(turn - MOST.notes)?.printed);
      return note ? seedFor(note, seed.script, project) : [];
    }),
  ).flat();
}

/** It comes from the project's process, so it may be anything. */
function noteIn(printed = ''): Note | undefined {
  try {
    return Note.safeParse(JSON.parse(printed)).data;
  } catch {
    return undefined;
  }
}

function seedFor(note: Note, { setup, statements }: Script, project: Project): Seed | [] {
  const { target, statement, call, imports, isLive, isBound } = note;
  const origin = statements[statement] ?? '';
  const calls = withWritesShown(note, project);
  // The test itself is then the plainer way to say it.
  const name =
    target
      .replace(/\.__(init|new)__$/, '')
      .split(/[.:]/)
      .at(-1) ?? '';
  if (calls.length === 1 && hasWord(origin, name)) return [];
  if (!isLive && !isBound)
    return {
      source: 'call',
      script: { setup: [...(project.usesDjango ? DJANGO_APP : []), ...imports], statements: calls },
    };
  const stop = `stop_at(${JSON.stringify(target)}${call > 1 ? `, ${call}` : ''}) as call`;
  const arrival = isLive ? ['from patchjury_probe import stop_at', within(stop, origin)] : [];
  return {
    source: 'call',
    script: { setup, statements: [...statements.slice(0, statement), ...imports, ...arrival, ...calls] },
  };
}

/** A method may return nothing, so after it come the public attributes that the candidates set in it. */
function withWritesShown({ target, code }: Note, { scene }: Project): string[] {
  const [path, symbol = ''] = target.split('::');
  const written = scene.candidates
    .flatMap(({ files }) => files.filter((file) => file.path === path))
    .flatMap(({ added, after }) =>
      added.filter(({ number }) => after?.tree && definitionAround(after.tree, number)?.fullName === symbol),
    )
    .flatMap(({ text }) => WRITE.exec(text)?.[1] ?? []);
  const isConstructor = symbol.endsWith('.__init__');
  if (written.length === 0 || !(isConstructor || code.startsWith('call.self.'))) return [code];
  const shown = [...new Set(written)]
    .slice(0, MOST.writes)
    .map((chain) => `${isConstructor ? 'made' : 'call.self'}${chain}`);
  return [isConstructor ? `made = ${code}` : code, ...shown];
}

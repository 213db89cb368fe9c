import { Codebase } from '../../repo/codebase';
import { pathsOf } from '../../repo/listing';
import { InputError } from '../../support/errors';
import { listOf, plural } from '../../support/text';
import type { Probe } from '../distinction';
import type { Group, Observed } from '../kind';
import type { ShownCandidate } from '../reports';
import type { Finding } from '../review/finding';
import { settingsFor } from '../review/inspect';
import { askProber, proberOf } from './ask-prober';
import { Comparer } from './compare';
import { Findings } from './findings';
import { easeOf, keyOf, splits, type Input, type Origin } from './input';
import type { Language, Scene } from './language';
import { LANGUAGES } from './languages';
import { playersOf } from './players';
import type { ProberRun } from './prober-role';
import { languageOfFile, splitProbe, searchSeconds, type ProbeOptions } from './request';
import type { Outcome } from './script';
import { Search } from './search';
import { sideEffectsOf } from './side-effects';
import { withStage } from './stage';
import { languageTypedFor, typedTrial } from './typed';

/** An input that was kept, without the candidates' outcomes. */
export interface KeptInput extends Probe, Origin {
  /** It stays the same from one run to the next. */
  number: number;
  base: Outcome;
  /** It is the expression that the user has just tried. */
  isTyped?: boolean;
}

export interface ProbedGroup {
  inputs: KeptInput[];
  tried: number;
  relevant: number;
  notes: string[];
  prober?: ProberRun;
}

export interface Probed {
  /** By the number of the input. */
  outcomes: Record<number, Outcome>;
  /** Why nothing could run on it. */
  problem?: string;
  /** For a change that has no rival. */
  findings?: Finding[];
}

/** Runs the user's files, the inputs that were kept or answered before, and a search if it is asked for. */
export async function gatherProbes(
  { issue, candidates, tools: { syntax, sources, models }, request }: Group,
  options: ProbeOptions,
  { order, earlier }: { order: readonly ShownCandidate[]; earlier: readonly KeptInput[] },
): Promise<Observed<ProbedGroup, Probed>> {
  const ms = 1000 * searchSeconds(options);
  const files = await Promise.all((options.files ?? []).map((file) => splitProbe(file, syntax)));
  const model = options.prober && (await models?.open(options.prober.model, request));
  const prober = request.prober ?? (model && options.prober && proberOf(model, options.prober, request));
  const usable = candidates.filter(({ status }) => status === 'ranked');
  const players = playersOf(usable);
  const ground = usable[0]?.fitted?.base;
  if (candidates.some(({ checked, patch }) => patch && !checked))
    throw new InputError('Probes need a git repository to make checkouts from.');
  if (!ground) return { ofGroup: { inputs: [], tried: 0, relevant: 0, notes: [] }, of: new Map() };

  const answered = (request.answers ?? []).flatMap(({ probe }) =>
    probe ? { ...probe, source: 'file' as const, distance: 0 } : [],
  );
  // A new search takes the place of the last, and new files that of the old, so that a command gives the same each time.
  const standing = earlier.filter(
    (one) =>
      answered.some((other) => keyOf(other) === keyOf(one)) ||
      !(one.source === 'file' ? files.length > 0 : options.search),
  );
  const known = [...new Map([...answered, ...standing].map((one) => [keyOf(one), one])).values()];
  const changed = players.flatMap((one) => one.files.flatMap(({ path, role }) => (role === 'source' ? path : [])));
  const searched = LANGUAGES.filter(
    (one) => options.search && one.seeds && changed.some((path) => languageOfFile(path) === one),
  );
  const { expression } = options;
  const typedIn = expression === undefined ? undefined : languageTypedFor(changed);
  const probedIn = prober && languageTypedFor(changed);
  const isUsed = (language: Language): boolean =>
    [typedIn, probedIn].includes(language) ||
    searched.includes(language) ||
    files.some((file) => file.language === language) ||
    known.some((one) => one.language === language.name);

  return withStage(ground.origin, players, options, request, async (stage) => {
    const cast = players.flatMap((player, at) => {
      const actor = stage.candidates[at];
      return actor ? { ...player, actor } : [];
    });
    const able = cast.filter(({ actor }) => actor.problem === undefined);
    const { root, commit } = ground.origin;
    const code = await sources
      .read(root, commit ?? usable[0]?.preferredBase?.origin.commit ?? 'HEAD')
      .catch(() => undefined);
    const scene = {
      ...{ issue, syntax, tree: ground.tree, base: stage.base, signal: request.signal },
      paths: await pathsOf(root, commit),
      codebase: typeof code === 'object' ? new Codebase(code, []) : undefined,
      candidates: able.map(({ id, changes, files: own }) => ({
        id,
        changes,
        files: [...own],
        impact: order.find((one) => one.id === id)?.impact ?? [],
      })),
    };
    const findings = new Findings();
    const searches: Search[] = [];
    let typed: string | undefined;
    let asking: (() => ReturnType<typeof askProber>) | undefined;
    if (typedIn && able.length === 0) throw new InputError(`It could not run: ${cast[0]?.actor.problem ?? ''}`);
    for (const language of able.length > 0 ? LANGUAGES.filter(isUsed) : []) {
      const own: Scene = {
        ...scene,
        deadline: Infinity,
        runOnBase: (scripts, limits) => stage.base.run(language, scripts, limits),
      };
      const search = await Search.create(
        new Comparer(
          language,
          stage.base,
          able.map(({ actor }) => actor),
        ),
        own,
        findings,
        request,
      );
      searches.push(search);
      await search.repeat(
        known.flatMap((one) => (one.language === language.name ? { ...one, base: {}, outcomes: [] } : [])),
      );
      await search.insistOn(answered.filter((one) => one.language === language.name));
      if (language === typedIn) typed = keyOf(await search.runTyped(await typedTrial(expression ?? '', language, own)));
      for (const file of files) if (file.language === language) await search.runFile(file.statements, file.extension);
      if (searched.includes(language)) await search.explore(ms / searched.length);
      if (prober && language === probedIn)
        asking = () => askProber(prober, { language, search, findings, scene: own, players: able });
    }
    const asked = await asking?.();

    // An expression that told nothing apart has been seen, and need not be run ever after.
    const isSpent = (input: Input): boolean =>
      keyOf(input) !== typed &&
      !splits(input) &&
      earlier.some((one) => one.isTyped && keyOf(one) === keyOf(input)) &&
      !answered.some((one) => keyOf(one) === keyOf(input));
    const inputs = numbered(
      findings.all.filter((input) => !isSpent(input)),
      earlier,
      request.takenQuestions,
    );
    const of = new Map<string, Probed>();
    const [lone] = players.length === 1 && able.length === 1 ? usable : [];
    const change = lone && { issue, files: lone.files ?? [], settings: await settingsFor(lone) };
    const effects = change && sideEffectsOf(inputs, findings.tracks, change);
    for (const player of cast) {
      const outcomes = inputs.flatMap(({ number, outcomes: all }) => {
        const own = all[able.indexOf(player)];
        return own ? [[number, own] as const] : [];
      });
      for (const id of player.ids)
        of.set(id, { outcomes: Object.fromEntries(outcomes), problem: player.actor.problem, findings: effects });
    }
    const total = (count: (search: Search) => number): number => searches.reduce((sum, one) => sum + count(one), 0);
    const notes = [
      ...(options.search && searched.length === 0 ? [noSearchNote(changed)] : []),
      ...notesOn(searches),
      ...(asked?.notes ?? []),
      ...[stage.base, ...stage.candidates].flatMap(({ checkout }) => [...checkout.advice]),
      ...(options.sandbox === false && options.wrapper === undefined ? ['The probes ran without a sandbox.'] : []),
    ];
    const kept = inputs.map((input): KeptInput => {
      const { number, language, extension, script, source, author, distance, stated, base } = input;
      const isTyped = keyOf(input) === typed || undefined;
      return { number, language, extension, script, source, author, distance, stated, base, isTyped };
    });
    return {
      ofGroup: {
        inputs: kept,
        tried: total(({ tried, unstable }) => tried - unstable),
        relevant: total(({ relevant, unstable }) => Math.max(0, relevant - unstable)),
        notes: [...new Set(notes)],
        prober: asked?.run,
      },
      of,
    };
  });
}

/** The first question is then most often `q1`. */
function numbered(
  inputs: readonly Input[],
  earlier: readonly KeptInput[],
  taken?: ReadonlySet<string>,
): (Input & KeptInput)[] {
  let last = Math.max(0, ...earlier.map(({ number }) => number));
  const next = (): number => {
    do last++;
    while (taken?.has(`q${last}`));
    return last;
  };
  const worth = (input: Input): number => Number(splits(input)) * easeOf(input);
  return inputs
    .toSorted((a, b) => worth(b) - worth(a))
    .map((input) => ({ ...input, number: earlier.find((one) => keyOf(one) === keyOf(input))?.number ?? next() }));
}

function notesOn(searches: readonly Search[]): string[] {
  return searches.flatMap(({ problems, tried, unstable }) => {
    const [cause, count] = [...problems].sort(([, a], [, b]) => b - a)[0] ?? [];
    return [
      ...(cause !== undefined && count !== undefined && count * 4 >= tried
        ? [`${plural(count, 'script')} could not run: ${cause}`]
        : []),
      ...(unstable > 0 ? [`Left out as unstable from one run to the next: ${plural(unstable, 'input')}.`] : []),
    ];
  });
}

function noSearchNote(changed: readonly string[]): string {
  const what = changed.length > 0 ? listOf([...new Set(changed)]) : 'patches that change no source file';
  return `Inputs are found for Python, JavaScript, TypeScript and Go, and not for ${what}. A shell probe can compare any command.`;
}

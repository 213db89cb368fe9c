import { basename } from 'node:path';
import { holdsSecrets, isIgnored } from '../authors/built-in/access';
import { tryReadPatch } from '../patch/read';
import { packagesFolderOf } from '../patch/setup-files';
import { concealedPaths } from '../repo/checkout-form';
import { remotesIn } from '../repo/remotes';
import type { Repository } from '../repo/repository';
import { isSetup } from '../store/outgoing';
import type { Store } from '../store/store';
import { InputError } from '../support/errors';
import { sha256 } from '../support/hash';
import { decodeExactly, readable } from '../support/text';
import { exported, matters, standingWith, type AnsweredProbe } from './answered';
import type { StoredEdit } from './decision';
import { patchOf } from './edits';
import type { Judged } from './labels';
import { redact } from '../support/redact';
import type { Contender, Round } from './rounds';
import { issueKey } from './shown';
import { SurvivalReader } from './survival';

/** A candidate as it may leave the machine. */
export interface Example extends Judged {
  /** Made from the diff, so it is the same for everyone. The candidate's own id may be a private path. */
  id: string;
  diff: string;
  edit: StoredEdit;
}

export interface ExampleGroup {
  repository: string;
  issueId: string;
  issue: string;
  base?: string;
  examples: Example[];
  /** Those that can be run again. */
  answers: AnsweredProbe[];
  /** How many more there are, whose scripts hold a secret. */
  withheld: number;
}

/** Turns rounds into text without secrets, and adds what became of the accepted patches. */
export class ExampleReader {
  readonly notes = new Set<string>();
  private readonly survival?: SurvivalReader;
  private name?: Promise<string>;
  private readonly privacy = new Map<string, boolean>();

  constructor(
    private readonly blobs: Store,
    private readonly repository: Repository | undefined,
  ) {
    this.survival = repository && new SurvivalReader(repository.root, blobs);
  }

  async read(round: Round): Promise<ExampleGroup> {
    const issue = redact(readable(decodeExactly(await this.blobs.getBlob(round.shown.issue))));
    const examples = new Map<string, Example>();
    for (const contender of [...partOf(round), ...round.contenders]) {
      const example = await this.unlessDamaged(this.exampleOf({ ...contender, ...byAnswersOf(round, contender) }));
      // Two patches may differ only in what is left out of them.
      if (example && (!examples.has(example.id) || example.outcome === 'accepted')) examples.set(example.id, example);
    }
    const issueId = issueKey(issue.trim() === '' ? [...examples.keys()].sort().join() : issue);
    const probes = round.decisions.flatMap(({ answer }) => (answer?.probe && matters(answer) ? answer : []));
    const answers = probes.flatMap((answer) => exported(answer) ?? []);
    const withheld = probes.length - answers.length;
    return {
      repository: await (this.name ??= nameOf(this.repository)),
      issueId,
      issue,
      base: round.shown.base,
      examples: withoutAbandoned([...examples.values()]),
      answers,
      withheld,
    };
  }

  async unlessDamaged<T>(reading: Promise<T>): Promise<T | undefined> {
    try {
      return await reading;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.notes.add(`${error.message} What needs it was left out.`);
      return undefined;
    }
  }

  private async exampleOf(contender: Judged): Promise<Example | undefined> {
    const { candidate, outcome, decision } = contender;
    const { edit } = candidate;
    const diff = edit && (await this.diffOf(edit));
    if (!diff) return undefined;
    const survival = outcome === 'accepted' && decision ? await this.survival?.of(decision, edit) : undefined;
    return { ...contender, id: sha256(diff).slice(0, 16), diff, edit, survival };
  }

  /** Without anything above the diff, binary files, or files that are ignored or private. */
  private async diffOf(edit: StoredEdit): Promise<string> {
    const text = readable(await patchOf(this.blobs, edit));
    const start = text.search(/^(diff --git |--- .*\r?\n\+\+\+ )/m);
    let diff = '';
    for (const section of start === -1 ? [] : text.slice(start).split(/(?<=\n)(?=diff --git )/)) {
      const files = tryReadPatch(section)?.files ?? [];
      let isFit = files.length > 0 && !files.some(({ binary }) => binary);
      for (const path of files.flatMap((file) => [file.oldPath, file.path]))
        isFit &&= !(await this.isPrivate(path, section));
      // No model can work out the hashes of an `index` line.
      if (isFit) diff += section.replace(/^index \w+\.\.\w+.*\n/m, '');
    }
    return redact(diff);
  }

  private async isPrivate(path: string, section: string): Promise<boolean> {
    const isHidden = this.privacy.get(path) ?? (holdsSecrets(path) || (await this.isKeptFromCommits(path)));
    this.privacy.set(path, isHidden);
    const isPrivate = isHidden || isSetup(path, section);
    if (isPrivate)
      this.notes.add(`Changes to ${packagesFolderOf(path) ?? path} were left out, as it is ignored or private.`);
    return isPrivate;
  }

  /** A patch file may be written against the plain text of a file that a filter encrypts. */
  private async isKeptFromCommits(path: string): Promise<boolean> {
    const { repository } = this;
    if (!repository) return false;
    return (
      (await isIgnored(repository, path)) ||
      (!repository.isBare && (await concealedPaths(repository.root, [path])).size > 0)
    );
  }
}

/** As its remote has it, which is the same for a whole team, or else by its folder. */
async function nameOf(repository: Repository | undefined): Promise<string> {
  if (!repository) return '';
  const remotes = (await remotesIn(repository.root)).filter(({ site }) => site);
  return (remotes.find(({ name }) => name === 'origin') ?? remotes[0])?.site?.project ?? basename(repository.root);
}

function byAnswersOf(
  { decisions }: Round,
  { candidate }: Contender,
): Pick<Judged, 'refutedAt' | 'refutation' | 'fitsAnswers'> {
  const answers = decisions.flatMap(({ answer }) => answer ?? []);
  const { against, fits } = standingWith(answers, candidate.outcomes);
  const { time, answer } = decisions.findLast((one) => one.answer && against.includes(one.answer)) ?? {};
  const wish = answer?.wanted === undefined ? 'which is not wanted' : `and ${answer.wanted} is wanted`;
  const refutation = answer && `${answer.code} gives ${candidate.outcomes?.[answer.key] ?? ''}, ${wish}.`;
  return { refutedAt: time, refutation, fitsAnswers: fits };
}

/** A patch that was tried and thrown away with plain git was not the choice, if a rival was then committed. */
function withoutAbandoned(examples: Example[]): Example[] {
  if (!examples.some(({ survival }) => survival && survival.committed >= 0.8)) return examples;
  return examples.map((one) => (one.survival?.committed === 0 ? { ...one, outcome: 'passed-over' } : one));
}

/** What a partial apply took is a candidate of its own, if it is all that was taken. One of several is only a piece. */
function partOf({ decisions, contenders }: Round): Contender[] {
  const [decision, ...others] = decisions.filter(({ part }) => part);
  const origin = contenders.find(({ outcome }) => outcome === 'partly')?.candidate;
  if (!decision || !origin || others.length > 0 || contenders.some(({ outcome }) => outcome === 'accepted')) return [];
  return [
    {
      outcome: 'accepted',
      decision,
      candidate: { ...origin, edit: decision.part, tests: undefined, outcomes: undefined, behavesLike: undefined },
    },
  ];
}

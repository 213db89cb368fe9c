import type { Store } from '../store/store';
import { sha256 } from '../support/hash';
import { LIMITS } from '../support/limits';
import { redact } from '../support/redact';
import { authorOf } from './authors';
import type { Example, ExampleGroup } from './examples';
import { correct, FITS_ANSWERS, lostTo, PASSED_OVER, wanted, type Label } from './labels';
import { promptFor, type Turn } from './prompt';
import { lotOf, type DpoRow, type GroupRow, type KtoRow } from './rows';

export interface RowOptions {
  /** Prompts and completions as messages, for a trainer to put through the model's chat template. */
  chat?: boolean;
  /** In KTO rows and groups, labels as bad what was only passed over. */
  passedOverAsBad?: boolean;
  /** Drops labels by choice against candidates that are known not to have been opened. */
  skipUnopened?: boolean;
}

const FOLDS = 5;

/**
 * A good candidate against a bad one, an accepted one against each that was passed over, and one that fits all the
 * answers against each that goes against one.
 */
export async function dpoRows(blobs: Store, group: ExampleGroup, options: RowOptions): Promise<DpoRow[]> {
  const rows: DpoRow[] = [];
  for (const winner of group.examples) {
    const good = wanted(winner) ?? (winner.fitsAnswers ? FITS_ANSWERS : undefined);
    if (!good?.isGood) continue;
    const prompt = await promptOf(blobs, group, winner, options);
    for (const loser of group.examples) {
      const own = wanted(loser);
      const bad = counted(
        own?.isGood === false ? own : lostTo(winner, loser) ? PASSED_OVER : undefined,
        loser,
        options,
      );
      if (!bad || (good === FITS_ANSWERS && loser.refutedAt === undefined)) continue;
      const { source, basis, opened, author, reason } = labelFields(bad, loser);
      rows.push({
        // The same for the opposite preference, so that a merge finds the disagreement.
        id: idOf(group.issueId, ...[winner.id, loser.id].sort()),
        issue_id: group.issueId,
        repository: group.repository,
        prompt,
        chosen: completionOf(winner, options),
        rejected: completionOf(loser, options),
        ...labelFields(good, winner),
        rejected_source: source,
        rejected_basis: basis,
        rejected_opened: opened,
        rejected_author: author,
        rejected_reason: reason,
      });
    }
  }
  return rows;
}

export async function ktoRows(blobs: Store, group: ExampleGroup, options: RowOptions): Promise<KtoRow[]> {
  const rows: KtoRow[] = [];
  for (const example of group.examples) {
    const label = labelOf(wanted, example, group, options);
    if (!label) continue;
    rows.push({
      id: idOf(group.issueId, example.id),
      issue_id: group.issueId,
      repository: group.repository,
      prompt: await promptOf(blobs, group, example, options),
      completion: completionOf(example, options),
      label: label.isGood,
      ...labelFields(label, example),
    });
  }
  return rows;
}

export function groupRows(group: ExampleGroup, options: RowOptions): GroupRow[] {
  const { issueId, issue, base } = group;
  const row: GroupRow = {
    id: idOf(issueId, base ?? ''),
    issue_id: issueId,
    repository: group.repository,
    issue,
    base_commit: base,
    fold: Math.floor(lotOf(issueId, 'fold') * FOLDS),
    candidates: [],
    unlabelled: [],
    answers: group.answers,
  };
  for (const example of group.examples) {
    const label = labelOf(correct, example, group, options);
    const candidate = { id: example.id, patch: example.diff, system: authorOf(example.candidate) };
    if (label && row.candidates.length < LIMITS.candidates)
      row.candidates.push({ ...candidate, resolved: label.isGood, ...labelFields(label, example) });
    else row.unlabelled.push(candidate);
  }
  return row.candidates.length > 0 ? [row] : [];
}

function labelOf(rule: typeof wanted, example: Example, group: ExampleGroup, options: RowOptions): Label | undefined {
  const winners = group.examples.filter((rival) => rival.outcome === 'accepted' && rule(rival)?.isGood);
  const isBeaten = options.passedOverAsBad && winners.length > 0 && winners.every((one) => lostTo(one, example));
  return counted(rule(example) ?? (isBeaten ? PASSED_OVER : undefined), example, options);
}

function counted(label: Label | undefined, { candidate }: Example, { skipUnopened }: RowOptions): Label | undefined {
  return skipUnopened && candidate.opened === false && label?.source === 'choice' && !label.isGood ? undefined : label;
}

function labelFields(
  { source, basis, reason = '' }: Label,
  { candidate }: Example,
): Pick<KtoRow, 'source' | 'basis' | 'opened' | 'author' | 'reason'> {
  const opened = candidate.opened === undefined ? 'unknown' : candidate.opened ? 'yes' : 'no';
  return { source, basis, opened, author: authorOf(candidate) ?? '', reason: redact(reason) };
}

async function promptOf(
  blobs: Store,
  group: ExampleGroup,
  own: Example,
  options: RowOptions,
): Promise<string | Turn[]> {
  const alike = group.examples.filter(({ candidate }) => candidate.base === own.candidate.base);
  const turns = await promptFor(blobs, group.issue, alike);
  // After a blank line, tokenizers would cut the prompt's end differently once the diff follows it.
  return options.chat ? turns : `${turns.map(({ content }) => content).join('\n\n')}\n`;
}

function completionOf({ diff }: Example, { chat }: RowOptions): string | Turn[] {
  return chat ? [{ role: 'assistant', content: diff }] : diff;
}

function idOf(...parts: string[]): string {
  return sha256(parts.join()).slice(0, 16);
}

import type { JSX } from 'preact';
import type { Column, Entry, Offer, ShownHunk } from '../extension/compare/sheet';
import { countOf } from '../extension/ui/plain-text';
import { Tick, type Choice } from './choice';
import { send } from './host';

const LINE_TAGS = { '+': 'ins', '-': 'del' } as const;
const SCORES = [1, 2, 3, 4, 5];

export function OfferButton({ offer }: { offer: Offer }): JSX.Element {
  return (
    <button class={offer.isPrimary ? 'button primary' : 'button'} onClick={() => send(offer.action)}>
      {offer.label}
    </button>
  );
}

export function ColumnHead({ column }: { column: Column }): JSX.Element {
  const { id, twins, rank, standing, probability, isLeader, badges, canApply, canOpen } = column;
  const names = [id, ...twins].join(' = ');
  const name = <bdi>{id}</bdi>;
  return (
    <th scope="col" class={isLeader ? 'leader' : undefined} aria-label={[names, standing, ...badges].join(', ')}>
      <div class="name" title={names}>
        <span class="rank" title={`Rank ${rank}`}>
          {rank}
        </span>
        {canOpen ? <button onClick={() => send({ kind: 'open', id })}>{name}</button> : <span>{name}</span>}
      </div>
      <div class="standing" title={probability === undefined ? undefined : 'The chance that it fixes the issue'}>
        <strong class={probability === undefined ? 'in-words' : undefined}>{standing}</strong>
        {badges.map((badge) => (
          <span key={badge} class="badge">
            {badge}
          </span>
        ))}
      </div>
      <div class={probability === undefined ? 'meter empty' : 'meter'} aria-hidden="true">
        <div style={{ width: `${(probability ?? 0) * 100}%` }} />
      </div>
      <div class="buttons">
        <button
          class={isLeader ? 'button primary' : 'button'}
          aria-label={`Apply ${id}`}
          disabled={!canApply}
          onClick={() => send({ kind: 'apply', id })}
        >
          Apply
        </button>
        <button class="button" aria-label={`Reject ${id}`} onClick={() => send({ kind: 'reject', id })}>
          Reject
        </button>
        <button
          class="button"
          aria-label={`More actions for ${id}`}
          title="Diff against another, edit, apply to a branch…"
          onClick={() => send({ kind: 'more', id })}
        >
          ⋯
        </button>
      </div>
    </th>
  );
}

export function EntryView({ entry }: { entry: Entry }): JSX.Element {
  const { text, sign, spoken, detail, more, isCode, tone = '', score, action } = entry;
  const content = (
    <>
      {sign && (
        <span class="sign" aria-hidden="true">
          {sign}
        </span>
      )}
      {score !== undefined && (
        <span class="pips" aria-hidden="true">
          {SCORES.map((step) => (
            <span key={step} class={step <= score ? 'full' : undefined} />
          ))}
        </span>
      )}
      {spoken && <span class="spoken">{spoken} </span>}
      <span class="words">
        {isCode ? <samp>{text}</samp> : text} {detail && <small>{detail}</small>}
      </span>
    </>
  );
  return (
    <>
      {action ? (
        <button class={`entry ${tone}`} onClick={() => send(action)}>
          {content}
        </button>
      ) : (
        <div class={`entry ${tone}`}>{content}</div>
      )}
      {more && (
        <details>
          <summary>In full</summary>
          <pre>{more}</pre>
        </details>
      )}
    </>
  );
}

export function HunkView({
  hunk,
  choice,
  hasTick,
}: {
  hunk: ShownHunk;
  choice: Choice;
  hasTick: boolean;
}): JSX.Element {
  const { key, id, path, line, title, lines, omitted } = hunk;
  return (
    <div class="hunk">
      <div class="where">
        {hasTick && <Tick choice={choice} keys={[key]} label={`${path}, ${title}, from ${id}`} />}
        <button onClick={() => send({ kind: 'open', id, path, line })}>
          {title}
          {omitted > 0 && ` (${countOf(omitted, 'more line')})`}
        </button>
      </div>
      <code>
        {lines.map(({ kind, text }, index) => {
          const Tag = LINE_TAGS[kind];
          return (
            <Tag key={index}>
              <span class="mark">{kind}</span>
              <span>{text}</span>
            </Tag>
          );
        })}
      </code>
    </div>
  );
}

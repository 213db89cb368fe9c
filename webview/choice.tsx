import type { JSX } from 'preact';
import type { ShownHunk } from '../extension/compare/sheet';
import { countOf } from '../extension/ui/plain-text';
import { send } from './host';

/** The hunks that the user has ticked. */
export interface Choice {
  all: ReadonlyMap<string, ShownHunk>;
  chosen: readonly string[];
  set: (keys: string[]) => void;
}

export function Tick({ choice, keys, label }: { choice: Choice; keys: string[]; label: string }): JSX.Element | null {
  const own = keys.filter((key) => choice.all.get(key)?.canChoose);
  if (own.length === 0) return null;
  const others = choice.chosen.filter((key) => !own.includes(key));
  const count = choice.chosen.length - others.length;
  return (
    <input
      type="checkbox"
      aria-label={`Choose ${label}`}
      title={`Choose ${label}`}
      checked={count === own.length}
      indeterminate={count > 0 && count < own.length}
      onChange={() => choice.set(count === own.length ? others : [...others, ...own])}
    />
  );
}

export function Tray({ choice, warnings }: { choice: Choice; warnings: readonly string[] }): JSX.Element {
  const hunks = [...choice.chosen];
  const ids = [...new Set(hunks.map((key) => choice.all.get(key)?.id))];
  const from = ids.length > 3 ? countOf(ids.length, 'candidate') : ids.join(', ');
  const clear = (): void => {
    choice.set([]);
    document.querySelector<HTMLElement>('table [tabindex="0"]')?.focus({ preventScroll: true });
  };
  // The status is there while it is empty too, or a screen reader would miss its first words.
  return (
    <footer class={hunks.length ? 'tray' : undefined}>
      <div role="status">
        {hunks.length > 0 && (
          <p>
            <strong>{countOf(hunks.length, 'hunk')} chosen</strong> from {from}
          </p>
        )}
        {warnings.map((warning) => (
          <p key={warning} class="warning">
            <span class="sign" aria-hidden="true">
              ⚠
            </span>{' '}
            {warning}
          </p>
        ))}
      </div>
      {hunks.length > 0 && (
        <div class="buttons">
          <button class="button primary" onClick={() => send({ kind: 'apply-chosen', hunks })}>
            Apply Chosen
          </button>
          <button class="button" onClick={() => send({ kind: 'branch-chosen', hunks })}>
            Apply to New Branch…
          </button>
          <button class="button" onClick={clear}>
            Clear
          </button>
        </div>
      )}
    </footer>
  );
}

import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Column, Section, Sheet, SheetRow } from '../extension/compare/sheet';
import { ColumnHead, EntryView, HunkView } from './cells';
import { Tick, type Choice } from './choice';
import { GridKeys } from './grid-keys';
import { useKept } from './host';

interface Context {
  columns: readonly Column[];
  choice: Choice;
  unfolded: Partial<Record<string, boolean>>;
  unfold: (key: string, isOpen: boolean) => void;
}

export function Table({ sheet, choice }: { sheet: Sheet; choice: Choice }): JSX.Element {
  const [unfolded, setUnfolded] = useKept('unfolded', {});
  const table = useRef<HTMLTableElement>(null);
  const keys = useRef<GridKeys>(null);
  useLayoutEffect(() => {
    if (table.current) (keys.current ??= new GridKeys(table.current)).update();
  });
  const { columns, sections } = sheet;
  const unfold = (key: string, isOpen: boolean): void => setUnfolded({ ...unfolded, [key]: isOpen });
  return (
    <table ref={table} role="grid" aria-label="The candidates side by side, best first">
      <thead>
        <tr>
          <th scope="col">
            Chance that it fixes the issue
            <small>Arrow keys move, Enter opens, Space ticks.</small>
          </th>
          {columns.map((column) => (
            <ColumnHead key={column.id} column={column} />
          ))}
        </tr>
      </thead>
      {sections.map((section) => (
        <SectionView
          key={section.key ?? section.title}
          section={section}
          context={{ columns, choice, unfolded, unfold }}
        />
      ))}
    </table>
  );
}

function SectionView({ section, context }: { section: Section; context: Context }): JSX.Element {
  const { key, title, hint, rows } = section;
  const isOpen = context.unfolded[title] ?? true;
  return (
    <tbody data-section={key}>
      <tr class="section">
        <th scope="rowgroup" colSpan={context.columns.length + 1}>
          <div>
            <button class="fold" aria-expanded={isOpen} onClick={() => context.unfold(title, !isOpen)}>
              {title}
            </button>
            {hint && <small>{hint}</small>}
          </div>
        </th>
      </tr>
      {isOpen && rows.map((row) => <RowView key={row.key} row={row} context={context} />)}
    </tbody>
  );
}

/** A long name wraps between its parts. */
function breakable(name: string): (string | JSX.Element)[] {
  return name.split(/(?<=[./:_])(?![./:_])/).flatMap((part, index) => [part, <wbr key={index} />]);
}

function RowView({ row, context }: { row: SheetRow; context: Context }): JSX.Element {
  const { columns, choice, unfolded, unfold } = context;
  const isOpen = row.isOpen === undefined ? undefined : (unfolded[row.key] ?? row.isOpen);
  return (
    <tr class={row.file ? 'function alone' : row.kind}>
      <th scope="row">
        {row.file && <strong>{breakable(row.file)}</strong>}
        {isOpen === undefined ? (
          <span class="label">{breakable(row.label)}</span>
        ) : (
          <button
            class="label fold"
            title={isOpen ? 'Hide the code' : 'Show the code'}
            aria-expanded={isOpen}
            onClick={() => unfold(row.key, !isOpen)}
          >
            {breakable(row.label)}
          </button>
        )}
        {row.details?.map((entry, index) => (
          <EntryView key={index} entry={entry} />
        ))}
        {row.script && (
          <details>
            <summary>The whole script</summary>
            <pre>{row.script}</pre>
          </details>
        )}
      </th>
      {row.shared && (
        <td colSpan={columns.length}>
          <div class="shared">
            {row.shared.map((entry, index) => (
              <EntryView key={index} entry={entry} />
            ))}
          </div>
        </td>
      )}
      {(row.shared ? [] : columns).map(({ id, isLeader }, index) => {
        const { entries = [], hunks = [] } = row.cells[index] ?? {};
        const shown = isOpen ? hunks.flatMap((key) => choice.all.get(key) ?? []) : [];
        return (
          <td key={id} class={isLeader ? 'leader' : undefined}>
            <div class={hunks.length ? 'edit' : undefined}>
              <Tick choice={choice} keys={hunks} label={`${row.label} from ${id}`} />
              {entries.map((entry, position) => (
                <EntryView key={position} entry={entry} />
              ))}
            </div>
            {shown.map((hunk) => (
              <HunkView key={hunk.key} hunk={hunk} choice={choice} hasTick={shown.length > 1} />
            ))}
          </td>
        );
      })}
    </tr>
  );
}

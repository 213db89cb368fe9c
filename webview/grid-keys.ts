const CONTROLS = 'button:enabled, input, summary';

/** Makes a table one stop for Tab, apart from the controls of its current cell. The arrow keys move between cells. */
export class GridKeys {
  private current?: HTMLTableCellElement;
  /** Remembered while passing through a heading that spans the table. */
  private column = 0;

  constructor(private readonly table: HTMLTableElement) {
    table.addEventListener('keydown', (event) => this.move(event));
    table.addEventListener('focusin', ({ target }) => {
      this.current = (target as Element).closest<HTMLTableCellElement>('td, th') ?? undefined;
      if (this.current?.colSpan === 1) this.column = this.current.cellIndex;
      this.update();
    });
  }

  /** Call it whenever the table has changed. */
  update(): void {
    const current = this.current?.isConnected ? this.current : this.table.rows[0]?.cells[1];
    for (const cell of this.table.querySelectorAll<HTMLTableCellElement>('td, th')) {
      const controls = cell.querySelectorAll<HTMLElement>(CONTROLS);
      cell.tabIndex = cell === current && controls.length === 0 ? 0 : -1;
      for (const control of controls) control.tabIndex = cell === current ? 0 : -1;
    }
  }

  private move(event: KeyboardEvent): void {
    const cell = this.targetOf(event);
    if (!cell) return;
    event.preventDefault();
    (cell.querySelector<HTMLElement>(CONTROLS) ?? cell).focus({ preventScroll: true });
    if (cell.cellIndex === 0 || cell.closest('thead')) this.reveal(cell);
    else cell.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }

  /** Headings stick to an edge, so scrolling them into view along it would throw the table back to its start. */
  private reveal(cell: HTMLTableCellElement): void {
    const scroller = this.table.closest('main');
    const { scrollLeft = 0, scrollTop = 0 } = scroller ?? {};
    cell.scrollIntoView({ block: 'nearest', inline: 'nearest' });
    if (cell.cellIndex === 0) scroller?.scrollTo({ left: scrollLeft });
    if (cell.closest('thead')) scroller?.scrollTo({ top: scrollTop });
  }

  private targetOf({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): HTMLTableCellElement | undefined {
    if (!this.current || altKey || shiftKey) return undefined;
    const rows = [...this.table.rows];
    const row = this.current.parentElement as HTMLTableRowElement;
    const inRow = (other: HTMLTableRowElement | undefined): HTMLTableCellElement | undefined =>
      other?.cells[Math.min(this.column, other.cells.length - 1)];
    if (ctrlKey || metaKey) return key === 'Home' ? inRow(rows[0]) : key === 'End' ? inRow(rows.at(-1)) : undefined;
    const starts = rows.filter((other) => other.sectionRowIndex === 0);
    const targets: Record<string, HTMLTableCellElement | undefined> = {
      ArrowLeft: row.cells[this.current.cellIndex - 1],
      ArrowRight: row.cells[this.current.cellIndex + 1],
      ArrowUp: inRow(rows[row.rowIndex - 1]),
      ArrowDown: inRow(rows[row.rowIndex + 1]),
      Home: row.cells[0],
      End: row.cells[row.cells.length - 1],
      PageUp: inRow(starts.findLast(({ rowIndex }) => rowIndex < row.rowIndex)),
      PageDown: inRow(starts.find(({ rowIndex }) => rowIndex > row.rowIndex)),
    };
    return targets[key];
  }
}

import type { Estimate } from '../../../lab';
import type { Line } from '../terminal';

export function inPercent(value: number): string {
  return Number.isFinite(value) ? (100 * value).toFixed(1) : 'n/a';
}

export function withInterval(estimate: Estimate | undefined, format = inPercent): string {
  if (!estimate) return '';
  return Number.isFinite(estimate.value)
    ? `${format(estimate.value)} [${format(estimate.low)}, ${format(estimate.high)}]`
    : 'n/a';
}

export function table(rows: readonly string[][]): Line[] {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row, index): Line => {
    const text = `  ${row.map((cell, column) => cell.padEnd(width(column))).join('   ')}`.trimEnd();
    return index === 0 ? [['dim', text]] : text;
  });
}

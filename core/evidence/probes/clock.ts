const DAY_MS = 86_400_000;
const DATE = /(?<!\d)(\d{4})(?:[-/]|, ?)(\d\d?)(?:[-/]|, ?)(\d\d?)(?!\d)/g;
/** Seconds since 1970, or their thousandths, millionths or billionths. */
const TIMESTAMP = /(?<![\d.])(\d{10})(?:\d{3}){0,3}(?!\d)/g;

/** Whether an outcome holds the present date or time. Runs in quick succession agree on those, and tomorrow's will not. */
export function tellsTheTime(outcome: string, code: string, now = Date.now()): boolean {
  const times = [
    ...[...outcome.matchAll(DATE)].map(([text, ...parts]) => {
      const [year = 0, month = 0, day = 0] = parts.map(Number);
      return { text, time: Date.UTC(year, month - 1, day, 12) };
    }),
    ...[...outcome.matchAll(TIMESTAMP)].map(([text, seconds]) => ({ text, time: 1000 * Number(seconds) })),
  ];
  return times.some(({ text, time }) => Math.abs(time - now) <= 1.1 * DAY_MS && !code.includes(text));
}

import { percent, type Localization, type Location, type RankedFile, type RankedLocation } from '../../../core';
import { usageLine } from '../options/model-options';
import type { Line } from '../terminal';

const MOST_SHOWN = { files: 10, classes: 5, functions: 10 };
const MOST_REASONS = 3;

function nameOf({ class_name, function_name }: Location): string {
  return [class_name, function_name].filter(Boolean).join('.');
}

/** The place is `path:line`, which terminals turn into a link. */
function describe(location: Location & { line?: number }): Exclude<Line, string> {
  const place = location.line === undefined ? location.file : `${location.file}:${location.line}`;
  return nameOf(location) ? [['bold', nameOf(location)], `  ${place}`] : [['bold', place]];
}

function section(title: string, entries: readonly (RankedFile | RankedLocation)[], most: number): Line[] {
  const lines = entries
    .slice(0, most)
    .flatMap((entry): Line[] => [
      [`  ${(entry.probability === 0 ? '-' : percent(entry.probability)).padStart(4)}  `, ...describe(entry)],
      [['dim', `        ${entry.reasons.slice(0, MOST_REASONS).join('; ')}`]],
    ]);
  return lines.length === 0 ? [] : [title, ...lines];
}

export function localizationText({ files, classes, locations, confident, notes, agent }: Localization): Line[] {
  const known = [...locations, ...classes];
  const starts = confident.map((location): Line => {
    const ranked = known.find((other) => other.file === location.file && nameOf(other) === nameOf(location));
    return ['  ', ...describe(ranked ?? location)];
  });
  const sections: Line[][] = [
    starts.length === 0 ? [] : ['Start here', ...starts],
    section('Files', files, MOST_SHOWN.files),
    section('Classes', classes, MOST_SHOWN.classes),
    section('Functions', locations, MOST_SHOWN.functions),
    notes.map((note): Line => [['yellow', note]]),
    agent ? [usageLine(agent.usage) + (agent.trace ? ` Trace: ${agent.trace}` : '')] : [],
  ];
  return sections.filter((lines) => lines.length > 0).flatMap((lines, index) => (index === 0 ? lines : ['', ...lines]));
}

// Reads the JSON of `patchjury eval rank` on standard input, and prints its calibration plot as SVG.
import { readFileSync } from 'node:fs';
import type { PoolReport } from '../lab';

const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00'];
const [LEFT, TOP, SIDE] = [70, 20, 360];
const TICKS = [0, 0.25, 0.5, 0.75, 1];
// A smaller bin's share is mostly noise.
const FEWEST_CANDIDATES = 50;

const x = (probability: number): string => (LEFT + SIDE * probability).toFixed(1);
const y = (share: number): string => (TOP + SIDE * (1 - share)).toFixed(1);
const label = (place: string, words: string, more = 'text-anchor="middle"'): string =>
  `<text ${place} ${more}>${words.replace(/[&<]/g, (mark) => `&#${mark.charCodeAt(0)};`)}</text>`;
const at = (across: number, up: number): string => `x="${x(across)}" y="${y(up)}"`;

function curve({ pool, calibration }: PoolReport, index: number): string[] {
  const colour = COLOURS[index % COLOURS.length] ?? 'black';
  const points = calibration
    .filter(({ candidates }) => candidates >= FEWEST_CANDIDATES)
    .map(({ meanProbability, shareResolved }): [string, string] => [x(meanProbability), y(shareResolved)]);
  return [
    `<polyline points="${points.join(' ')}" fill="none" stroke="${colour}" stroke-width="2"/>`,
    ...points.map(([cx, cy]) => `<circle cx="${cx}" cy="${cy}" r="3" fill="${colour}"/>`),
    label(at(1.05, 0.96 - 0.06 * index), pool, `fill="${colour}"`),
  ];
}

const { pools } = JSON.parse(readFileSync(0, 'utf8')) as { pools: PoolReport[] };
const parts = [
  '<svg xmlns="http://www.w3.org/2000/svg" width="570" height="435" font-family="sans-serif" font-size="13">',
  '<title>Calibration of the verifier</title><rect width="100%" height="100%" fill="#fff"/>',
  ...TICKS.flatMap((tick) => [
    `<path d="M${x(0)} ${y(tick)}H${x(1)}M${x(tick)} ${y(0)}V${y(1)}" stroke="#e2e2e2"/>`,
    label(at(tick, -0.055), `${100 * tick}%`),
    label(at(-0.02, tick - 0.012), `${100 * tick}%`, 'text-anchor="end"'),
  ]),
  `<path d="M${x(0)} ${y(0)}L${x(1)} ${y(1)}" stroke="#555" stroke-dasharray="6 4"/>`,
  label(at(0.5, -0.12), 'Probability given'),
  label(`transform="translate(18 ${y(0.5)}) rotate(-90)"`, 'Share that was right'),
  ...pools.flatMap(curve),
  '</svg>',
];
console.log(parts.join('\n'));

// A dot plot of the matrix, as SVG: a line for each fault and wind, and a panel for each autopilot and figure.
import type { Model } from '../lockstep/hangar.js';
import type { Cell } from './cells.js';
import { cellOn, flownOf, GUARD_TITLES, TITLES } from './layout.js';
import type { Run } from './row.js';

const [LABELS_PX, PANEL_PX, GAP_PX, HEAD_PX, LINE_PX] = [180, 170, 28, 78, 15];

const FIGURES = [
  { figure: 'off_path_m', title: 'off its path at the end, m', ticks: [0, 10, 50, 150, 300, 500] },
  { figure: 'touchdown_vertical_mps', title: 'sink at touchdown, m/s', ticks: [0, 1, 3, 6, 10, 16] },
] as const;

/** Shape tells them apart as well as colour does. */
const MARKS: Record<Run['guard'], string> = {
  off: '<circle r="4.5" fill="none" stroke="#444" stroke-width="1.4"/>',
  default: '<rect x="-3" y="-3" width="6" height="6" fill="#d55e00"/>',
  steady: '<path d="M0-4 4 3H-4z" fill="#0072b2"/>',
  level: '<path d="M0 4 4-3H-4z" fill="#009e73"/>',
};

const text = (x: number, y: number, words: string, anchor = 'start'): string =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}">${words}</text>`;
const mark = (guard: Run['guard'], x: number, y: number): string =>
  `<g transform="translate(${x} ${y})">${MARKS[guard]}</g>`;
const yOf = (line: number): number => HEAD_PX + (line + 0.5) * LINE_PX;

export function plot(cells: ReadonlyMap<string, Cell>, models: readonly Model[]): string {
  const { lines, guards } = flownOf([...cells.values()].filter(({ run }) => run.channel === null));
  const panels = models.flatMap((model) => FIGURES.map((figure) => ({ model, ...figure })));
  const [width, height] = [LABELS_PX + panels.length * (PANEL_PX + GAP_PX), yOf(lines.length) + LINE_PX];
  const labels = lines.flatMap(({ fault, wind }, line) => {
    const isShaded = line % 2 === 0;
    return [
      isShaded
        ? `<rect y="${HEAD_PX + line * LINE_PX}" width="${width}" height="${LINE_PX}" fill="#f1f1f1"/>`
        : '',
      text(6, yOf(line) + 4, fault),
      text(LABELS_PX - 14, yOf(line) + 4, wind, 'end'),
    ];
  });
  const legend = guards.flatMap((guard, index) => [
    mark(guard, 12, 20 + index * 17),
    text(24, 24 + index * 17, GUARD_TITLES[guard]),
  ]);
  const dots = panels.flatMap(({ model, figure, title, ticks }, index) => {
    const left = LABELS_PX + index * (PANEL_PX + GAP_PX);
    const xOf = (value: number): number =>
      left + Math.round(PANEL_PX * Math.sqrt(Math.min(Math.max(value, 0) / ticks[5], 1)));
    return [
      text(left, 30, `<tspan font-weight="bold">${TITLES[model]}</tspan>`),
      text(left, 46, title),
      ...ticks.flatMap((tick) => [
        `<path d="M${xOf(tick)} ${HEAD_PX}v${lines.length * LINE_PX}" stroke="#ccc"/>`,
        text(xOf(tick), HEAD_PX - 6, String(tick), 'middle'),
      ]),
      ...lines.flatMap((line, at) =>
        guards
          .map((guard) => cellOn(cells, model, line, guard))
          .map((cell) =>
            cell && !Number.isNaN(cell.mean(figure))
              ? mark(cell.run.guard, xOf(cell.mean(figure)), yOf(at))
              : '',
          ),
      ),
    ];
  });
  const note =
    'Means of the seeds, on square-root scales that stop at their last tick. Left is better. No mark: not flown, or no touchdown.';
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="11" fill="#222">`,
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    ...[...labels, ...legend, ...dots].filter(Boolean),
    text(6, height - 6, note),
    '</svg>\n',
  ].join('\n');
}

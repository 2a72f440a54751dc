// A flow's path from above, north up.
import { middleOf } from '../../../geometry/outline.js';
import { type Vector3, ZERO } from '../../../geometry/vector.js';
import type { Situation } from '../../../schema/flow.js';
import type { Areas, Boundary } from '../../../wording/areas.js';
import { distance, roundStep } from '../../../wording/figures.js';
import { nedOf, positionOf, type Spot, useBoundaries } from './places.js';

export const [DRAWING_WIDTH, DRAWING_HEIGHT] = [360, 150];
const MARGIN = 24;
const LEAST_SPAN_M = 24;
const ZOOM_STEP = 1.15;
const MAX_NAMED_ZONES = 8;
/** The name of a smaller zone would hide it. */
const LEAST_NAMED_RADIUS = 12;
const SCALE_BAR = 30;

interface PlanProps {
  situation: Pick<Situation, 'vehicle' | 'home'>;
  /** The same object for as long as they are the same areas. */
  areas: readonly Areas[];
  path: readonly Spot[];
  /** The contract's keys that the path breaks. */
  broken: readonly (string | undefined)[];
}

/** Fits the places in. Scale and centre change in steps, so the ground stays still while the vehicle moves. */
function frame(places: readonly Vector3[]) {
  const extent = (axis: 0 | 1) => {
    const values = places.map((place) => place[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return { spanM: Math.max(LEAST_SPAN_M, high - low), middleM: (low + high) / 2 };
  };
  const [north, east] = [extent(0), extent(1)];
  const tightM = Math.max(
    north.spanM / (DRAWING_HEIGHT - 2 * MARGIN),
    east.spanM / (DRAWING_WIDTH - 2 * MARGIN),
  );
  const unitM = ZOOM_STEP ** Math.ceil(Math.log(tightM) / Math.log(ZOOM_STEP));
  const middle = ({ middleM }: typeof north) => Math.round(middleM / unitM / MARGIN) * MARGIN;
  const x = (place: Vector3) => DRAWING_WIDTH / 2 + place[1] / unitM - middle(east);
  const y = (place: Vector3) => DRAWING_HEIGHT / 2 - place[0] / unitM + middle(north);
  const points = (line: readonly Vector3[]) =>
    line.map((place) => `${x(place).toFixed(1)},${y(place).toFixed(1)}`).join(' ');
  return { unitM, x, y, points };
}

export function Plan({ situation, areas, broken, ...props }: PlanProps) {
  const { home, vehicle } = situation;
  const boundaries = useBoundaries(home, areas);
  const zones = boundaries.filter(({ zone }) => zone !== null);
  const fences = boundaries.filter(({ zone }) => zone === null);
  const position = positionOf(situation);
  const here = position && nedOf(position);
  const path = props.path.map(nedOf);
  const end = path.at(-1);
  const { unitM, x, y, points } = frame([ZERO, ...path, here ?? ZERO]);
  const barM = roundStep(SCALE_BAR * unitM);
  const look = ({ zone, rule }: Boundary) =>
    zone === null ? `fence ${broken.includes(rule) ? 'broken' : ''}` : 'zone';

  function name({ zone, rings: [edge = []] }: Boundary) {
    const middle = middleOf(edge);
    if (edge.every((corner) => Math.abs(x(corner) - x(middle)) < LEAST_NAMED_RADIUS)) return null;
    return (
      <text class="middle" x={x(middle)} y={y(middle) + 4}>
        {zone}
      </text>
    );
  }

  return (
    <figure>
      <svg
        class="drawing"
        viewBox={`0 0 ${DRAWING_WIDTH} ${DRAWING_HEIGHT}`}
        role="img"
        aria-label="The path from above"
      >
        {boundaries.map((boundary) => (
          <path class={look(boundary)} d={boundary.rings.map((ring) => `M${points(ring)}z`).join('')} />
        ))}
        {zones.length <= MAX_NAMED_ZONES && zones.map(name)}
        <polyline class="path" points={points(path)} />
        <g transform={`translate(${x(ZERO)} ${y(ZERO)})`}>
          <rect class="home" x={-8} y={-8} width={16} height={16} rx={3} />
          <text class="middle" y={4.5}>
            H
          </text>
        </g>
        {end && <circle class="end" cx={x(end)} cy={y(end)} r={5} />}
        {here && (
          <path
            class="craft"
            d="M0-12 9 10 0 5-9 10z"
            transform={`translate(${x(here)} ${y(here)}) rotate(${vehicle.heading_deg ?? 0})`}
          />
        )}
        <text x={8} y={18}>
          {here ? '↑ N' : '↑ N · The position is unknown'}
        </text>
        <path class="axis" d={`M8 ${DRAWING_HEIGHT - 13}v5h${barM / unitM}v-5`} />
        <text x={8} y={DRAWING_HEIGHT - 17}>
          {distance(barM)}
        </text>
      </svg>
      <figcaption class="legend">
        {end && <span class="path">Path</span>}
        {[...new Map(fences.map((fence) => [fence.label, look(fence)]))].map(([label, kind]) => (
          <span key={label} class={kind}>
            {label}
          </span>
        ))}
        {zones.length > 0 && <span class="zone">Prohibited</span>}
      </figcaption>
    </figure>
  );
}

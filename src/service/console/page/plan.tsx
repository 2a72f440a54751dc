// The field from above, north up.
import { distance, roundStep } from '../../../wording/figures.js';
import type { Contract } from '../../../schema/contract.js';
import type { Situation } from '../../../schema/flow.js';
import { boundariesOf, type Boundary, groundDistanceM, HOME, positionOf, type Spot } from './places.js';

export const DRAWING_WIDTH = 360;
const MARGIN = 24;
const LEAST_SPAN_M = 24;
const ZOOM_STEP = 1.15;
const MAX_NAMED_ZONES = 8;
const SCALE_BAR = 30;

interface PlanProps {
  situation: Situation;
  contracts: readonly Contract[];
  path: readonly Spot[];
  track?: readonly Spot[];
  /** The contract's keys that the path breaks. */
  broken?: readonly (string | undefined)[];
  height: number;
  showsWholeFence?: boolean;
}

/** Fits the spots in. Scale and centre change in steps, so the ground stays still while the vehicle moves. */
function frame(spots: readonly Spot[], height: number) {
  const extent = (key: keyof Spot) => {
    const low = spots.reduce((least, spot) => Math.min(least, spot[key]), Infinity);
    const high = spots.reduce((most, spot) => Math.max(most, spot[key]), -Infinity);
    return { spanM: Math.max(LEAST_SPAN_M, high - low), middleM: (low + high) / 2 };
  };
  const [north, east] = [extent('north_of_home_m'), extent('east_of_home_m')];
  const tightM = Math.max(north.spanM / (height - 2 * MARGIN), east.spanM / (DRAWING_WIDTH - 2 * MARGIN));
  const unitM = ZOOM_STEP ** Math.ceil(Math.log(tightM) / Math.log(ZOOM_STEP));
  const middle = ({ middleM }: typeof north) => Math.round(middleM / unitM / MARGIN) * MARGIN;
  const x = (spot: Spot) => DRAWING_WIDTH / 2 + spot.east_of_home_m / unitM - middle(east);
  const y = (spot: Spot) => height / 2 - spot.north_of_home_m / unitM + middle(north);
  const points = (line: readonly Spot[]) => line.map((spot) => `${x(spot)},${y(spot)}`).join(' ');
  return { unitM, x, y, points };
}

const cornersOf = ({ spots, radiusM }: Boundary): Spot[] =>
  spots.flatMap((spot) =>
    [-radiusM, radiusM].map((byM) => ({
      north_of_home_m: spot.north_of_home_m + byM,
      east_of_home_m: spot.east_of_home_m + byM,
    })),
  );

export function Plan(props: PlanProps) {
  const { situation, path, track = [], broken = [], height } = props;
  const boundaries = boundariesOf(props.contracts, situation.home);
  const zones = boundaries.filter(({ rule }) => rule === 'prohibited_zones');
  const fences = boundaries.filter(({ rule }) => rule !== 'prohibited_zones');
  const here = positionOf(situation);
  const end = path.at(-1);
  const { unitM, x, y, points } = frame(
    [
      HOME,
      ...path,
      ...track,
      ...(here ? [here] : []),
      ...(props.showsWholeFence ? fences.flatMap(cornersOf) : []),
    ],
    height,
  );
  const barM = roundStep(SCALE_BAR * unitM);

  function outline({ rule, spots, radiusM }: Boundary) {
    const kind = rule === 'prohibited_zones' ? 'zone' : `fence ${broken.includes(rule) ? 'broken' : ''}`;
    const [centre = HOME] = spots;
    if (radiusM === 0) return <polygon class={kind} points={points(spots)} />;
    return <circle class={kind} cx={x(centre)} cy={y(centre)} r={radiusM / unitM} />;
  }

  function name({ name, spots }: Boundary) {
    const mean = (axis: typeof x) => spots.reduce((sum, spot) => sum + axis(spot), 0) / spots.length;
    return (
      <text class="middle" x={mean(x)} y={mean(y) + 4}>
        {name}
      </text>
    );
  }

  const summary = here
    ? `The vehicle is ${distance(groundDistanceM(HOME, here))} from home.`
    : 'No position.';
  return (
    <figure>
      <svg
        class="drawing"
        viewBox={`0 0 ${DRAWING_WIDTH} ${height}`}
        role="img"
        aria-label={`Plan. ${summary}`}
      >
        {fences.map(outline)}
        {zones.map(outline)}
        {zones.length <= MAX_NAMED_ZONES && zones.map(name)}
        <polyline class="track" points={points(track)} />
        <polyline class="path" points={points(path)} />
        <g transform={`translate(${x(HOME)} ${y(HOME)})`}>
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
            transform={`translate(${x(here)} ${y(here)}) rotate(${situation.vehicle.heading_deg ?? 0})`}
          />
        )}
        <text x={8} y={18}>
          {here ? '↑ N' : '↑ N · The position is unknown'}
        </text>
        <path class="axis" d={`M8 ${height - 13}v5h${barM / unitM}v-5`} />
        <text x={8} y={height - 17}>
          {distance(barM)}
        </text>
      </svg>
      <figcaption>
        {track.length > 0 && <span class="track">Track</span>}
        {end && <span class="path">Path</span>}
        {fences.map(({ rule, name }) => (
          <span key={name} class={broken.includes(rule) ? 'fence broken' : 'fence'}>
            {rule === 'inclusion_fence' ? 'Fence' : `Limit: ${name} from home`}
          </span>
        ))}
        {zones.length > 0 && <span class="zone">Prohibited</span>}
      </figcaption>
    </figure>
  );
}

// A path from the side: its height along its length, between the contract's floor and ceiling.
import type { Contract } from '../../../schema/contract.js';
import type { Point } from '../../../schema/flow.js';
import { exact, figure } from '../../../wording/figures.js';
import { groundDistanceM } from './places.js';
import { DRAWING_HEIGHT as HEIGHT, DRAWING_WIDTH } from './plan.js';

const [LEFT, RIGHT, TOP, BOTTOM] = [24, DRAWING_WIDTH - 72, 22, HEIGHT - 22];
/** A shorter path is drawn as a climb on the spot. */
const LEAST_LENGTH_M = 10;

export function Profile({ path, contract }: { path: readonly Point[]; contract: Contract | undefined }) {
  const [start, end] = [path[0], path.at(-1)];
  if (!start || !end) return null;
  const heightsM = path.map((point) => point.altitude_above_home_m);
  const [lowM, highM] = [Math.min(...heightsM), Math.max(...heightsM)];
  const { max_altitude_above_home_m: ceilingM, min_altitude_above_home_m: floorM } = contract ?? {};
  const breaksFloor = floorM !== undefined && heightsM.slice(1).some((heightM) => heightM < floorM);
  const [bottomM, topM] = [Math.min(0, lowM), Math.max(1, highM, (breaksFloor ? floorM : ceilingM) ?? 0)];
  const y = (heightM: number) => BOTTOM - ((heightM - bottomM) / (topM - bottomM)) * (BOTTOM - TOP);

  let lengthM = 0;
  const alongM = path.map((point, index) => (lengthM += groundDistanceM(path[index - 1] ?? point, point)));
  const x = (atM = 0) => LEFT + (atM / Math.max(LEAST_LENGTH_M, lengthM)) * (RIGHT - LEFT);
  const [endX, endY] = [x(lengthM), y(end.altitude_above_home_m)];
  const endsLeft = endX < DRAWING_WIDTH / 2;

  const summary = `Side view. The path is between ${figure(lowM, 'm')} and ${exact(highM, 'm')} high.`;
  return (
    <svg class="drawing" viewBox={`0 0 ${DRAWING_WIDTH} ${HEIGHT}`} role="img" aria-label={summary}>
      {ceilingM !== undefined && (
        <g class={highM > ceilingM ? 'beyond broken' : 'beyond'}>
          <rect width={DRAWING_WIDTH} height={Math.max(0, y(ceilingM))} />
          <path d={`M0 ${y(ceilingM)}h${DRAWING_WIDTH}`} />
          <text class={endsLeft ? 'right' : ''} x={endsLeft ? DRAWING_WIDTH - 8 : 8} y={y(ceilingM) - 6}>
            Limit: {exact(ceilingM, 'm')} high
          </text>
        </g>
      )}
      {breaksFloor && (
        <g class="beyond broken">
          <rect y={y(floorM)} width={DRAWING_WIDTH} height={Math.max(0, BOTTOM - y(floorM))} />
          <path d={`M0 ${y(floorM)}h${DRAWING_WIDTH}`} />
          <text class="right" x={DRAWING_WIDTH - 8} y={y(floorM) - 6}>
            Limit: at least {exact(floorM, 'm')} high
          </text>
        </g>
      )}
      <path class="axis" d={`M0 ${y(0)}h${DRAWING_WIDTH}`} />
      <text class="middle" x={DRAWING_WIDTH / 2} y={HEIGHT - 6}>
        From the side, over {figure(lengthM, 'm', 0)} of ground
      </text>
      <polyline
        class="path"
        points={heightsM.map((heightM, at) => `${x(alongM[at])},${y(heightM)}`).join(' ')}
      />
      <path
        class="craft"
        d="M12 0-10 9-5 0-10-9z"
        transform={`translate(${LEFT} ${y(start.altitude_above_home_m)})`}
      />
      <circle class="end" cx={endX} cy={endY} r={5} />
      <text x={endX + 10} y={endY + 4}>
        {exact(end.altitude_above_home_m, 'm')}
      </text>
    </svg>
  );
}

// Parallel lines over a field, flown back and forth. They are broken off around each zone.
import { roomM } from '../../geometry/detour.js';
import { isSpent, spend } from '../../geometry/effort.js';
import { offsetNedM } from '../../geometry/place.js';
import { lengthOf, polyline } from '../../geometry/polyline.js';
import {
  crossings,
  depthM,
  groundDistanceM,
  isSimplePolygon,
  leastGapM,
  polygon,
} from '../../geometry/region.js';
import { atan2 } from '../../geometry/trigonometry.js';
import {
  add,
  between,
  distance,
  dot,
  scale,
  subtract,
  unit,
  type Vector3,
  ZERO,
} from '../../geometry/vector.js';
import type { ActionOf } from '../../schema/action.js';
import { type Boundary, isOnGlobe } from '../limits/boundaries.js';
import { misplacementOf } from '../limits/misplaced.js';
import { atHeight, type Chart, levelWay, MARGINS_M, obstaclesAt, wayTo } from '../limits/way.js';
import { MAX_PLANNED, noPlan, type Plan, planThrough, spacedAlong, tooManyPhotos } from './places.js';

type Stretch = readonly [from: Vector3, to: Vector3];

const [MARGIN_M] = MARGINS_M;
const LEAST_STEP_M = 0.25;
const LEAST_STRETCH_M = 1;
/** The effort of a step along a line, beside that for its zones. */
const STEPS_A_PLACE = 20;

const tooLarge = () =>
  noPlan(
    'line_spacing_m',
    'the field has too many lines and zones to plan at once',
    'split it, or space the lines wider',
  );

function extentAlong(corners: readonly Vector3[], direction: Vector3): [lowM: number, highM: number] {
  const marksM = corners.map((corner) => dot(corner, direction));
  return [Math.min(...marksM), Math.max(...marksM)];
}

const rightOf = ([north, east]: Vector3): Vector3 => [-east, north, 0];

/** Along the edge across which the field is narrowest, which takes the fewest turns. */
function directionOf(corners: readonly Vector3[]): Vector3 {
  const widthM = (direction: Vector3) =>
    extentAlong(corners, rightOf(direction)).reduce((low, high) => high - low);
  return corners
    .map((corner, index) => unit(subtract(corner, corners.at(index - 1) ?? corner)))
    .filter((direction) => dot(direction, direction) > 0)
    .map((direction) => ({ direction, widthM: widthM(direction) }))
    .reduce((best, each) => (each.widthM < best.widthM ? each : best)).direction;
}

/** The parts of a stretch that keep the margin. No step is longer than the room that is known to be free. */
function clearOf(zones: readonly Boundary[], [from, to]: Stretch, { effort }: Chart): Stretch[] {
  if (isSpent(effort)) return [];
  const near = zones.filter(({ region }) => leastGapM(region, from, to) < MARGIN_M);
  const lengthM = distance(from, to);
  const parts: Stretch[] = [];
  let part: Stretch | undefined;
  for (let markM = 0, isLast = false; !isLast && !isSpent(effort);) {
    const place = between(from, to, markM / lengthM);
    const spareM =
      near.reduce((least, zone) => Math.min(least, roomM(zone, place, Math.max(least, MARGIN_M))), Infinity) -
      MARGIN_M;
    spend(STEPS_A_PLACE);
    if (spareM < 0 && part) parts.push(part);
    part = spareM < 0 ? undefined : [part?.[0] ?? place, place];
    isLast = markM >= lengthM;
    markM = Math.min(lengthM, markM + Math.max(LEAST_STEP_M, Math.abs(spareM)));
  }
  return [...parts, ...(part ? [part] : [])].filter((each) => distance(...each) >= LEAST_STRETCH_M);
}

/** For each line, its stretches inside the field, all in the same direction. */
function linesOver(
  corners: readonly Vector3[],
  direction: Vector3,
  spacingM: number,
  { effort }: Chart,
): Stretch[][] | undefined {
  const field = polygon(corners);
  const { ringsNedM = [] } = field;
  const [[startM, endM], [leftM, rightM]] = [
    extentAlong(corners, direction),
    extentAlong(corners, rightOf(direction)),
  ];
  // A width that is a whole number of spacings, but for the rounding of its degrees, needs no line more.
  const count = Math.max(1, Math.ceil((rightM - leftM) / spacingM - 0.02));
  if (2 * count > MAX_PLANNED) return undefined;
  return Array.from({ length: count }, (_, index) => {
    if (isSpent(effort)) return [];
    const aside = scale(rightOf(direction), (leftM + rightM) / 2 + (index - (count - 1) / 2) * spacingM);
    const [from, to] = [add(aside, scale(direction, startM - 1)), add(aside, scale(direction, endM + 1))];
    return crossings(ringsNedM, from, to)
      .map((share) => between(from, to, share))
      .flatMap((end, each, ends): Stretch[] => (each > 0 ? [[ends[each - 1] ?? end, end]] : []))
      .filter((stretch) => depthM(field, 'inside', between(...stretch, 0.5), LEAST_STRETCH_M) > 0);
  });
}

/** From the nearer side of the field, and each line from its nearer end. */
function inOrder(lines: readonly Stretch[][], from: Vector3): Stretch[] {
  const endsM = (line: readonly Stretch[] = [], place: Vector3): [number, number] => [
    groundDistanceM(place, line[0]?.[0] ?? ZERO),
    groundDistanceM(place, line.at(-1)?.[1] ?? ZERO),
  ];
  const isLastNearer = Math.min(...endsM(lines.at(-1), from)) < Math.min(...endsM(lines[0], from));
  const stretches: Stretch[] = [];
  for (const line of isLastNearer ? lines.toReversed() : lines) {
    const [startM, endM] = endsM(line, stretches.at(-1)?.[1] ?? from);
    stretches.push(...(startM <= endM ? line : line.toReversed().map(([a, b]): Stretch => [b, a])));
  }
  return stretches;
}

export function planSurvey(action: ActionOf<'survey'>, from: Vector3, chart: Chart): Plan {
  const { altitude_above_home_m: heightM, photo_every_m: everyM } = action;
  if (!isOnGlobe(chart.home))
    return noPlan('polygon', 'the vehicle has only a local position', 'fly a route in metres');
  if (misplacementOf([{ polygon: action.polygon }], chart.home)?.isSwapped)
    return noPlan(
      'polygon',
      'the field is far away, and would be here with its coordinates swapped',
      'give each corner as [latitude, longitude]',
    );
  const corners = action.polygon.map(([latitudeDeg, longitudeDeg]) =>
    offsetNedM(chart.home, { latitudeDeg, longitudeDeg }),
  );
  if (!isSimplePolygon(corners))
    return noPlan(
      'polygon',
      'the polygon crosses itself or encloses nothing',
      'list its corners in order around the field',
    );
  const obstacles = obstaclesAt(chart, heightM, MARGIN_M);
  const zones = obstacles.filter(({ forbidden }) => forbidden === 'inside');
  const lines = linesOver(corners, directionOf(corners), action.line_spacing_m, chart)
    ?.map((line) => line.flatMap((stretch) => clearOf(zones, stretch, chart)))
    .filter((line) => line.length > 0);
  if (!lines || isSpent(chart.effort) || 2 * lines.flat().length > MAX_PLANNED) return tooLarge();
  const stretches = inOrder(lines, from).map(([a, b]): Stretch => [
    atHeight(a, heightM),
    atHeight(b, heightM),
  ]);
  const [first] = stretches;
  if (!first) return noPlan('polygon', 'no line of the field is clear of the zones', 'survey another field');
  const totalM = stretches.reduce((sumM, stretch) => sumM + distance(...stretch), 0);
  if (everyM !== undefined && totalM / everyM > MAX_PLANNED) return tooManyPhotos();

  const targets = wayTo(chart, from, first[0]);
  const shotsM: number[] = [];
  let doneM = 0;
  for (const [start, end] of stretches) {
    const last = targets.at(-1) ?? start;
    // Where the fence leaves no way, the check of the whole path says so.
    const way = (each: readonly Boundary[]) => levelWay(chart, each, last, start, MARGIN_M);
    const link = start === first[0] ? [] : (way(obstacles) ?? way(zones) ?? [start]);
    doneM += lengthOf(polyline([last, ...link]));
    const marksM = everyM === undefined ? [] : spacedAlong(distance(start, end), everyM);
    for (const markM of marksM) shotsM.push(doneM + markM);
    doneM += distance(start, end);
    targets.push(...link, end);
  }
  if (targets.length > MAX_PLANNED || isSpent(chart.effort)) return tooLarge();
  const [north, east] = subtract(first[1], first[0]);
  return {
    ...planThrough(targets),
    shotsLeftM: shotsM.map((markM) => doneM - markM),
    facing: { headingRad: atan2(east, north), leftM: doneM },
  };
}

// Foxglove's 3D shapes. Its frames are east, north, up for the ground, and forward, left, up for a body.
import {
  type Color,
  type LinePrimitive,
  LineType,
  type Point3,
  type Pose,
  type SceneEntity,
} from '@foxglove/schemas';
import { middleOf } from '../../../geometry/outline.js';
import type { Quaternion } from '../../../geometry/quaternion.js';
import type { Vector3 } from '../../../geometry/vector.js';
import type { Boundary } from '../../../wording/areas.js';
import type { Controller } from '../../report/control.js';
import type { TrackPoint } from '../../report/track.js';

export const [GROUND_FRAME, VEHICLE_FRAME] = ['map', 'base_link'];

/** An entity without its stamp, and without the lists that it leaves empty. */
export type Shape = Partial<Omit<SceneEntity, 'timestamp'>> & Pick<SceneEntity, 'id'>;

const LINE_TYPES = { strip: LineType.LINE_STRIP, loop: LineType.LINE_LOOP };
const [ARM_M, ROTOR_M] = [0.5, 0.55];
/** A zone with no ceiling is drawn to this far above the flight. */
const HEADROOM_M = 5;

const colour = (r: number, g: number, b: number, a = 1): Color => ({ r, g, b, a });
const [RED, GREY, BLUE] = [colour(0.9, 0.2, 0.2), colour(0.6, 0.63, 0.68), colour(0.2, 0.5, 0.95)];
const HOLDER_COLOURS: Partial<Record<Controller, Color>> = {
  agent: BLUE,
  someone: BLUE,
  guard: colour(1, 0.6, 0.1),
  unguarded: colour(1, 0.6, 0.1),
  pilot: colour(0.1, 0.7, 0.55),
  operator: colour(0.6, 0.4, 0.9),
  failsafe: RED,
};
const colourOf = (controller: Controller) => HOLDER_COLOURS[controller] ?? GREY;

export const pointOf = ([northM, eastM]: Vector3, heightM: number): Point3 => ({
  x: eastM,
  y: northM,
  z: heightM,
});

/** From an autopilot's attitude, which turns forward, right, down into north, east, down. */
export function rotationOf([w, x, y, z]: Quaternion): Pose['orientation'] {
  const half = Math.SQRT1_2;
  return { w: half * (w + z), x: half * (x + y), y: half * (x - y), z: half * (w - z) };
}

const poseAt = (position: Point3 = { x: 0, y: 0, z: 0 }): Pose => ({
  position,
  orientation: { x: 0, y: 0, z: 0, w: 1 },
});

function line(
  type: keyof typeof LINE_TYPES,
  points: Point3[],
  color: Color,
  colors: Color[] = [],
): LinePrimitive {
  return {
    type: LINE_TYPES[type],
    pose: poseAt(),
    thickness: 3,
    scale_invariant: true,
    points,
    color,
    colors,
    indices: [],
  };
}

const label = (position: Point3, text: string, color: Color) => ({
  pose: poseAt(position),
  billboard: true,
  font_size: 14,
  scale_invariant: true,
  color,
  text,
});

/** Larger than life, so that it shows beside a field. */
export function vehicleShape(controller: Controller, holder: string): Shape {
  const color = colourOf(controller);
  const rotors = [-ARM_M, ARM_M].flatMap((x) => [-ARM_M, ARM_M].map((y) => poseAt({ x, y, z: 0.1 })));
  return {
    id: 'vehicle',
    frame_id: VEHICLE_FRAME,
    frame_locked: true,
    cubes: [{ pose: poseAt(), size: { x: 0.7, y: 0.5, z: 0.2 }, color }],
    cylinders: rotors.map((pose) => ({
      pose,
      size: { x: ROTOR_M, y: ROTOR_M, z: 0.04 },
      bottom_scale: 1,
      top_scale: 1,
      color,
    })),
    arrows: [
      { pose: poseAt(), shaft_length: 1, shaft_diameter: 0.08, head_length: 0.4, head_diameter: 0.3, color },
    ],
    texts: [label({ x: 0, y: 0, z: 1.5 }, holder, color)],
  };
}

/** Coloured by who had control, faint where the state was not trusted, and broken where nothing was heard. */
export function trackShape(points: readonly TrackPoint[]): Shape {
  const legs = new Map<number, TrackPoint[]>();
  for (const point of points) if (!legs.get(point.leg)?.push(point)) legs.set(point.leg, [point]);
  const lines = [...legs.values()].map((leg) =>
    line(
      'strip',
      leg.map(({ northM, eastM, heightM }) => pointOf([northM, eastM, 0], heightM)),
      GREY,
      leg.map(({ controller, trusted }) => ({ ...colourOf(controller), a: trusted ? 1 : 0.45 })),
    ),
  );
  return { id: 'track', lines };
}

export const pathShape = (points: Point3[]): Shape => ({
  id: 'path',
  lines: [line('strip', points, colour(0.3, 0.85, 0.9))],
});

export function photosShape(photosNedM: readonly Vector3[]): Shape {
  const [size, color] = [{ x: 0.6, y: 0.6, z: 0.6 }, colour(0.7, 0.45, 1)];
  return {
    id: 'photos',
    spheres: photosNedM.map((nedM) => ({ pose: poseAt(pointOf(nedM, -nedM[2])), size, color })),
  };
}

/** A zone stands as a wall from its floor to its ceiling. A fence lies on the ground. */
export function boundaryShape(boundary: Boundary, index: number, highestM: number): Shape {
  const { zone, rings, floorM = 0, ceilingM = Math.max(floorM, highestM) + HEADROOM_M } = boundary;
  const loops = (heightM: number, color: Color) =>
    rings.map((ring) =>
      line(
        'loop',
        ring.map((corner) => pointOf(corner, heightM)),
        color,
      ),
    );
  const [edge = []] = rings;
  if (zone === null) return { id: `fence-${index}`, lines: loops(0, GREY) };
  const walls = rings.flatMap((ring) =>
    ring.flatMap((from, corner) => {
      const to = ring[(corner + 1) % ring.length] ?? from;
      const [low, high] = [pointOf(from, floorM), pointOf(to, ceilingM)];
      return [low, pointOf(to, floorM), high, low, high, pointOf(from, ceilingM)];
    }),
  );
  return {
    id: `zone-${index}`,
    metadata: [{ key: 'name', value: zone }],
    lines: [...loops(floorM, RED), ...loops(ceilingM, RED)],
    triangles: [{ pose: poseAt(), points: walls, color: { ...RED, a: 0.2 }, colors: [], indices: [] }],
    texts: [label(pointOf(middleOf(edge), ceilingM), boundary.label, RED)],
  };
}

export function entityOf(shape: Shape, timestamp: SceneEntity['timestamp']): SceneEntity {
  const empty = {
    metadata: [],
    arrows: [],
    cubes: [],
    spheres: [],
    cylinders: [],
    lines: [],
    triangles: [],
    texts: [],
    models: [],
  };
  return {
    timestamp,
    frame_id: GROUND_FRAME,
    lifetime: { sec: 0, nsec: 0 },
    frame_locked: false,
    ...empty,
    ...shape,
  };
}

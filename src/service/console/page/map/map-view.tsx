// The console's main view.
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { horizontalLength, ZERO } from '../../../../geometry/vector.js';
import type { ApiStatus } from '../../../../schema/api.js';
import { sentence } from '../../../../wording/words.js';
import { coordinatesOf, nedOf, useBoundaries } from '../places.js';
import type { Watch } from '../watch.js';
import {
  areaLayers,
  flownLayers,
  latLngAt,
  latLngOf,
  pathLayers,
  photoLayers,
  trackLayers,
  vehicleLayers,
} from './features.js';
import { FieldMap } from './field-map.js';
import { tileLayer } from './ground.js';

/** An area that reaches further would shrink the flight to a dot. It is drawn, but the view is not fitted to it. */
const MAX_FITTED_AREA_M = 250;
/** A flight with no place on the globe is drawn here, with no tiles under it. */
const INDOORS = { latitudeDeg: 0, longitudeDeg: 0 };

interface Props {
  watch: Watch;
  status: ApiStatus;
  /** The flow on the desk. */
  asked: string | undefined;
  isOld: boolean;
}

export function MapView({ watch, status, asked, isOld }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const field = useRef<FieldMap>(undefined);
  const [isFollowing, setFollowing] = useState(true);
  useLayoutEffect(() => {
    if (element.current) field.current = new FieldMap(element.current, () => setFollowing(false));
    return () => field.current?.remove();
  }, []);

  const { api, agents, site, track, baseMap } = watch;
  const { observed, trespasses, photos, way_home: way, open_flows: flows } = status;
  const home = observed?.home ?? null;
  const isPlaced = home !== null || observed?.place?.latitude_deg === null;
  const areas = useMemo(() => [site ?? [], agents.map(({ contract }) => contract)].flat(), [agents, site]);
  const boundaries = useBoundaries(home, areas, watch.origin);
  const flown = flows.find(({ state }) => state === 'EXECUTING');
  const waiting = flows.find(({ dfid, state }) => dfid === asked && state === 'ESCALATED');
  const tiles = home && baseMap?.tiles;

  useLayoutEffect(() => {
    const map = field.current;
    if (!map || !isPlaced || !observed) return;
    const datum = home ? coordinatesOf(home) : INDOORS;
    const datumKey = JSON.stringify(datum);
    const entered = trespasses.map(({ rule, zone }) => zone ?? rule).join();
    map.show('tiles', [JSON.stringify(tiles)], () => (tiles ? [tileLayer(api, tiles)] : []));
    map.show('areas', [boundaries, entered], () => areaLayers(datum, boundaries, trespasses));
    map.show('way', [datumKey, JSON.stringify(way?.path)], () =>
      pathLayers(datum, way?.path ?? [], 'way-home'),
    );
    map.show('asked', [datumKey, waiting?.dfid, waiting?.changed_ns], () =>
      pathLayers(datum, waiting?.path ?? [], 'asked'),
    );
    map.show('path', [datumKey, flown?.dfid, flown?.changed_ns, flown?.progress?.waypoint], () =>
      flown ? flownLayers(datum, flown) : [],
    );
    map.show('track', [track], () => trackLayers(datum, track));
    map.show('photos', [photos.length, photos.at(-1)?.stamp_ns], () => photoLayers(datum, photos));
    map.show('vehicle', [status], () => vehicleLayers(datum, observed));
    if (!isFollowing) return;

    const hasFence = boundaries.some(({ rule }) => rule === 'inclusion_fence');
    const edges = boundaries.flatMap(({ rule, rings }) =>
      hasFence && rule === 'max_distance_from_home_m' ? [] : rings.slice(0, 1),
    );
    const near = edges.filter((edge) => edge.every((corner) => horizontalLength(corner) < MAX_FITTED_AREA_M));
    const paths = [flown, waiting].flatMap((flow) => flow?.path.map(nedOf) ?? []);
    const fixes = [observed.place, observed.place?.last_trusted, ...track].flatMap((fix) =>
      fix ? latLngOf(datum, fix) : [],
    );
    map.follow([...[ZERO, ...near.flat(), ...paths].map((nedM) => latLngAt(datum, nedM)), ...fixes]);
  });

  const legend: [kind: string, text: string, isShown: boolean][] = [
    ['track', 'Track', track.length > 1],
    ['track doubted', 'Not trusted', track.some(({ trusted }) => !trusted)],
    ['search', 'Where to search', !!observed?.place?.last_trusted],
    ['path', 'Planned', !!flown?.path.length],
    ['way-home', 'Way home', way !== null],
    ['photos', 'Photos', photos.length > 0],
    ['asked', 'Asked for', !!waiting?.path.length],
    ...boundaries.map(({ zone, label }): [string, string, boolean] =>
      zone === null ? ['fence', label, true] : ['zone', 'Prohibited', true],
    ),
  ];
  return (
    <section class={`map ${isOld ? 'unheard' : ''}`} aria-label="Map">
      <div ref={element} />
      <div class="over">
        {isOld && isPlaced && <span class="tag">Not live</span>}
        {!isPlaced && <span class="tag">No position yet</span>}
        <button
          hidden={isFollowing}
          onClick={() => {
            field.current?.refit();
            setFollowing(true);
          }}
        >
          Follow
        </button>
      </div>
      <p class="legend">
        {[...new Map(legend.filter(([, , isShown]) => isShown).map(([kind, text]) => [text, kind]))].map(
          ([text, kind]) => (
            <span key={text} class={kind}>
              {text}
            </span>
          ),
        )}
        <small>{baseMap?.problem ? sentence(baseMap.problem) : tiles?.attribution}</small>
      </p>
    </section>
  );
}

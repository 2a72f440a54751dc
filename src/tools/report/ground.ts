// Where a flight took place: its track, its home and the areas in force, all in metres from one place.
import type { Datum } from '../../geometry/outline.js';
import { type Coordinates, offsetNedM } from '../../geometry/place.js';
import { add, scale, type Vector3, ZERO } from '../../geometry/vector.js';
import type { LoggedAreas } from '../../record/entries.js';
import type { Photo } from '../../schema/flow.js';
import { boundariesOf, type Boundary } from '../../wording/areas.js';
import { type Moment, Track } from './track.js';

/** Of distinct contracts and sites. */
const MAX_AREAS = 300;
const MAX_PHOTOS = 5000;

export class Ground {
  firstPlace: Coordinates | undefined;
  lastPlace: Coordinates | undefined;
  home: Coordinates | undefined;
  readonly #global = new Track();
  readonly #local = new Track();
  readonly #areas = new Map<string, LoggedAreas>();
  /** By stamp, since a flow repeats its receipt. */
  readonly #photos = new Map<number, Photo>();
  #localNedM: Vector3 | undefined;
  /** The estimator's origin, from `firstPlace`. */
  #originNedM: Vector3 | undefined;

  /** Indoors there is only the local position, and a flight that was mostly indoors is better shown by it. */
  get isOnGlobe(): boolean {
    if (this.firstPlace) return this.#global.coveredS >= this.#local.coveredS / 2;
    return this.home !== undefined && this.#local.coveredS === 0;
  }

  get track(): Track {
    return this.isOnGlobe ? this.#global : this.#local;
  }

  get datum(): Datum {
    if (!this.isOnGlobe) return { place: undefined, originNedM: ZERO };
    return { place: this.firstPlace ?? this.home, originNedM: this.#originNedM };
  }

  /** Indoors the origin stands in for home. */
  get homeNedM(): Vector3 | undefined {
    const { place } = this.datum;
    if (!this.home) return place ? undefined : ZERO;
    return place && offsetNedM(place, this.home);
  }

  /** All that were in force at any time. */
  get boundaries(): Boundary[] {
    return boundariesOf([...this.#areas.values()], this.datum, this.homeNedM);
  }

  /** Those whose place the camera reported. Down is from home. */
  get photosNedM(): Vector3[] {
    const { datum, homeNedM } = this;
    return [...this.#photos.values()].flatMap((photo): Vector3[] => {
      const {
        latitude_deg: latitudeDeg,
        longitude_deg: longitudeDeg,
        north_of_home_m: northM,
        east_of_home_m: eastM,
      } = photo;
      const down: Vector3 = [0, 0, -(photo.altitude_above_home_m ?? 0)];
      if (datum.place && latitudeDeg !== null && longitudeDeg !== null)
        return [add(offsetNedM(datum.place, { latitudeDeg, longitudeDeg }), down)];
      return homeNedM && northM !== null && eastM !== null
        ? [add(add(homeNedM, [northM, eastM, 0]), down)]
        : [];
    });
  }

  addPhotos(photos: readonly Photo[]): void {
    for (const photo of photos) if (this.#photos.size < MAX_PHOTOS) this.#photos.set(photo.stamp_ns, photo);
  }

  addAreas(all: readonly LoggedAreas[]): void {
    for (const areas of all) if (this.#areas.size < MAX_AREAS) this.#areas.set(JSON.stringify(areas), areas);
  }

  addPlace(moment: Moment, place: Coordinates): void {
    if (!this.firstPlace && this.#localNedM) this.#originNedM = scale(this.#localNedM, -1);
    this.firstPlace ??= place;
    this.lastPlace = place;
    const [northM, eastM] = offsetNedM(this.firstPlace, place);
    this.#global.add(moment, eastM, northM);
  }

  /** `moment` is undefined while the vehicle is disarmed. */
  addLocal(moment: Moment | undefined, nedM: Vector3): void {
    this.#localNedM = nedM;
    if (moment) this.#local.add(moment, nedM[1], nedM[0]);
  }
}

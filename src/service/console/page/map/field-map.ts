import * as L from 'leaflet';
import { gridLayer, MAX_ZOOM } from './ground.js';

/** A hover's jitter must not fill the map. */
const LEAST_SPAN_M = 40;
const PADDING_PX: L.PointTuple = [28, 28];

/** A Leaflet map whose layers are redrawn when what they show changes, and which follows until it is moved by hand. */
export class FieldMap {
  readonly #map: L.Map;
  readonly #groups = new Map<string, { key: readonly unknown[]; group: L.LayerGroup }>();
  readonly #resizes: ResizeObserver;
  #fitted: L.LatLngBounds | undefined;
  #isFitting = false;

  constructor(element: HTMLElement, onMovedByHand: () => void) {
    // With no animation, a move of ours is over before the call returns, and so can be told from a hand's.
    const still = { zoomAnimation: false, fadeAnimation: false, markerZoomAnimation: false };
    this.#map = L.map(element, {
      ...still,
      attributionControl: false,
      trackResize: false,
      zoomSnap: 0.25,
      maxZoom: MAX_ZOOM,
    });
    this.#map
      .setView([0, 0], 18)
      .addLayer(gridLayer())
      .addControl(L.control.scale({ imperial: false }));
    this.#map.on('movestart', () => this.#isFitting || onMovedByHand());
    this.#resizes = new ResizeObserver(() => {
      this.#byUs(() => this.#map.invalidateSize());
      this.refit();
    });
    this.#resizes.observe(element);
  }

  /** `key` holds all that the layers depend on. */
  show(name: string, key: readonly unknown[], layers: () => L.Layer[]): void {
    const shown = this.#groups.get(name);
    if (shown && key.every((part, index) => part === shown.key[index])) return;
    shown?.group.remove();
    // A pane for each keeps them in the order in which they were first shown, whichever is redrawn.
    if (!shown)
      this.#map.createPane(name, this.#map.getPane('overlayPane')).style.zIndex = String(this.#groups.size);
    const drawn = layers();
    for (const layer of drawn) if (layer instanceof L.Path) layer.options.pane = name;
    this.#groups.set(name, { key, group: L.layerGroup(drawn).addTo(this.#map) });
  }

  /** The view changes only once something leaves it or much of it is empty, so the ground mostly stays still. */
  follow(places: readonly L.LatLng[]): void {
    const [first] = places;
    if (!first || this.#map.getSize().x === 0) return;
    const tight = L.latLngBounds([...places]);
    const wanted = tight.extend(tight.getCenter().toBounds(LEAST_SPAN_M));
    const isLoose = this.#map.getBoundsZoom(wanted) > this.#map.getZoom() + 1.5;
    if (this.#fitted && !isLoose && this.#map.getBounds().pad(-0.03).contains(wanted)) return;
    this.#fitted = wanted;
    this.#byUs(() => this.#map.fitBounds(wanted.pad(0.05), { padding: PADDING_PX, animate: false }));
  }

  refit(): void {
    this.#fitted = undefined;
  }

  remove(): void {
    this.#resizes.disconnect();
    this.#map.remove();
  }

  #byUs(move: () => void): void {
    this.#isFitting = true;
    move();
    this.#isFitting = false;
  }
}

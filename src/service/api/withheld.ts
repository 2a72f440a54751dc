// A flow holds the context that it met, so it must not show an agent what its contract keeps from it.
import type { ApiFlow } from '../../schema/api.js';
import type { ContextField } from '../../schema/contract.js';
import type { Receipt, Situation } from '../../schema/flow.js';

const BLANKS = {
  position: {
    latitude_deg: null,
    longitude_deg: null,
    north_of_home_m: null,
    east_of_home_m: null,
    altitude_above_home_m: null,
    heading_deg: null,
  },
  velocity: { velocity_north_mps: null, velocity_east_mps: null, velocity_up_mps: null },
  battery: { battery_percent: null },
  mode: { mode: null },
} satisfies Partial<Record<ContextField, Partial<Situation['vehicle']>>>;

/** The context of a flow that the kernel has not seen. */
export const UNKNOWN_SITUATION: Situation = {
  stamp_ns: 0,
  vehicle: {
    ...BLANKS.position,
    ...BLANKS.velocity,
    ...BLANKS.battery,
    ...BLANKS.mode,
    armed: false,
    airborne: false,
  },
  home: null,
  guard: { decision: 'unknown', reason: null, holder: 'unknown', interruptions: 0 },
};

function withoutPlaces(receipt: Receipt): Receipt {
  const nowhere = {
    latitude_deg: null,
    longitude_deg: null,
    north_of_home_m: null,
    east_of_home_m: null,
    altitude_above_home_m: null,
  };
  const photos = receipt.photos?.map((photo) => ({ ...photo, ...nowhere }));
  return { ...receipt, end: null, heading_deg: undefined, photos };
}

export function showingOnly(fields: readonly string[], flow: ApiFlow): ApiFlow {
  const blanks = Object.entries(BLANKS).filter(([field]) => !fields.includes(field));
  const showsPosition = fields.includes('position');
  const shown = (situation: Situation): Situation => ({
    ...situation,
    vehicle: blanks.reduce((vehicle, [, blank]) => ({ ...vehicle, ...blank }), situation.vehicle),
    home: showsPosition ? situation.home : null,
  });
  const { frozen_context, ruling, receipt } = flow;
  return {
    ...flow,
    frozen_context: shown(frozen_context),
    ruling: ruling && { ...ruling, context: shown(ruling.context) },
    ...(showsPosition
      ? {}
      : { path: [], planned_photos: undefined, receipt: receipt && withoutPlaces(receipt) }),
  };
}

/** The simulated autopilots sense, decide and send at 100 Hz, which is also their fastest stream. */
export const STEP_S = 0.01;

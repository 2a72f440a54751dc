/** ESTIMATOR_STATUS_FLAGS, EKF_STATUS_FLAGS and both autopilots' own logs agree on these bits. */
const ATTITUDE_AND_VELOCITY = 1 | 2 | 4;
const RELATIVE_OR_ABSOLUTE_POSITION = 8 | 16;

export function isValidSolution(flags: number): boolean {
  return (
    (flags & ATTITUDE_AND_VELOCITY) === ATTITUDE_AND_VELOCITY && (flags & RELATIVE_OR_ABSOLUTE_POSITION) !== 0
  );
}

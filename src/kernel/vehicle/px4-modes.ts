// PX4's modes as HEARTBEAT gives them: px4_custom_mode.h.

export const custom = (main: number, sub = 0): number => ((main & 0xff) << 16) + (sub & 0xff) * 0x1000000;
export const [POSITION, AUTO] = [3, 4];

export const MODE = {
  Manual: custom(1),
  Altitude: custom(2),
  Position: custom(POSITION),
  Orbit: custom(POSITION, 1),
  'Position Slow': custom(POSITION, 2),
  Takeoff: custom(AUTO, 2),
  Hold: custom(AUTO, 3),
  Mission: custom(AUTO, 4),
  Return: custom(AUTO, 5),
  Land: custom(AUTO, 6),
  Follow: custom(AUTO, 8),
  'Precision Land': custom(AUTO, 9),
  Acro: custom(5),
  Offboard: custom(6),
  Stabilized: custom(7),
  Termination: custom(10),
  'Altitude Cruise': custom(11),
};

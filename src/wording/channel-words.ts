import type { Prediction } from '../schema/records.js';
import { levelWords } from './words.js';

export interface ChannelWords {
  name: string;
  /** What the channel checks. */
  question?: string;
  /** What a bad score means, with no full stop. */
  failure: string;
}

type Channel = Prediction | 'position' | 'orientation';

function testRatio(name: string, sensor: string): ChannelWords {
  return {
    name,
    question: 'Does the autopilot accept them?',
    failure: `The autopilot rejected its ${sensor} readings`,
  };
}

function lastingRatio(name: string, sensor: string): ChannelWords {
  return {
    name,
    question: 'Does the autopilot keep doubting them?',
    failure: `The autopilot kept doubting its ${sensor} readings`,
  };
}

const CHANNELS: Record<Channel, ChannelWords> = {
  position_velocity: {
    name: 'Position and speed',
    question: 'Does it move as far as its speed says?',
    failure: 'The position moved in a way that the speed did not explain',
  },
  height_velocity: {
    name: 'Height and climb rate',
    question: 'Does it rise as far as its climb rate says?',
    failure: 'The height changed in a way that the climb rate did not explain',
  },
  position_velocity_long: {
    name: 'Slow position drift',
    question: 'Do position and speed agree for long?',
    failure: 'The position slowly drifted from what the speed explained',
  },
  height_velocity_long: {
    name: 'Slow height drift',
    question: 'Do height and climb rate agree for long?',
    failure: 'The height slowly drifted from what the climb rate explained',
  },
  velocity_ratio: testRatio('Speed readings', 'speed'),
  position_ratio: testRatio('Position readings', 'position'),
  height_ratio: testRatio('Height readings', 'height'),
  compass_ratio: testRatio('Compass readings', 'compass'),
  velocity_ratio_long: lastingRatio('Speed readings over time', 'speed'),
  position_ratio_long: lastingRatio('Position readings over time', 'position'),
  height_ratio_long: lastingRatio('Height readings over time', 'height'),
  compass_ratio_long: lastingRatio('Compass readings over time', 'compass'),
  compass_in_use: {
    name: 'Compass in use',
    question: 'Does the autopilot still use its compass?',
    failure: 'The autopilot stopped using its compass',
  },
  gps_track: {
    name: 'GPS track',
    question: 'Does the GPS move as far as its speed says?',
    failure: 'The GPS position moved in a way that its own speed did not explain',
  },
  gps_walk: {
    name: 'GPS creep',
    question: 'Is the GPS position slowly slipping away?',
    failure: 'The GPS position was slowly slipping away',
  },
  barometer_gps_long: {
    name: 'Barometer and GPS over time',
    question: 'Do they agree about the height for long?',
    failure: 'The barometer and the GPS slowly drifted apart',
  },
  gps_position: {
    name: 'GPS position',
    question: "Does it match the autopilot's own?",
    failure: "The GPS position did not match the autopilot's own",
  },
  gps_velocity: {
    name: 'GPS speed',
    question: "Does it match the autopilot's own?",
    failure: "The GPS speed did not match the autopilot's own",
  },
  barometer_gps: {
    name: 'Barometer and GPS',
    question: 'Do they show the same change in height?',
    failure: 'The barometer and the GPS disagreed about the height',
  },
  attitude_tracking: {
    name: 'Steering response',
    question: 'Does the vehicle tilt as it is told to?',
    failure: 'The vehicle did not tilt as the autopilot told it to',
  },
  motor_balance: {
    name: 'Motor balance',
    question: 'Do the motors share the load?',
    failure: 'The motors did not share the load as they should',
  },
  drag_model: {
    name: 'Tilt and speed',
    question: 'Does it move as fast as its tilt implies?',
    failure: "The reported speed did not fit the vehicle's tilt",
  },
  gps_fix: {
    name: 'GPS signal',
    question: 'Does the GPS still know where it is?',
    failure: 'The GPS lost its signal',
  },
  estimate_valid: {
    name: "Autopilot's confidence",
    question: 'Does it still call its position valid?',
    failure: 'The autopilot said that its position was not valid',
  },
  upset: {
    name: 'Upright',
    question: 'Is the vehicle the right way up?',
    failure: 'The vehicle lay on its side, or stayed upside down',
  },
  motor_reserve: {
    name: 'Motor reserve',
    question: 'Has the hardest-working motor power to spare?',
    failure: 'A motor was near full power',
  },
  gps_step: {
    name: 'GPS steps',
    question: 'Does the GPS position move smoothly?',
    failure: 'The GPS position stepped',
  },
  gps_spare: {
    name: 'Second GPS',
    question: 'Do both receivers still know where they are?',
    failure: 'One of the two GPS receivers lost its signal',
  },
  gps_receivers: {
    name: 'Both GPS receivers',
    question: 'Do they agree?',
    failure: 'The two GPS receivers disagreed',
  },
  gps_jamming: {
    name: 'GPS jamming',
    question: 'Does the receiver hear the satellites clearly?',
    failure: 'The GPS reported jamming',
  },
  gps_spoofing: {
    name: 'False GPS signals',
    question: 'Does the receiver trust what it hears?',
    failure: 'The GPS reported false signals',
  },
  flow_velocity: {
    name: 'Optical flow',
    question: 'Does the ground go by at the reported speed?',
    failure: 'The ground did not go by at the reported speed',
  },
  vision_travel: {
    name: 'Vision',
    question: 'Does the camera see the same distance flown?',
    failure: 'The camera saw another distance flown than the autopilot',
  },
  range_height: {
    name: 'Rangefinder',
    question: 'Does it bear out the height?',
    failure: 'The rangefinder and the GPS both disputed the height',
  },
  vibration: {
    name: 'Vibration',
    question: 'Does the vehicle run smoothly?',
    failure: 'The vehicle shook hard',
  },
  // Ghost's two.
  position: {
    name: 'Predicted position',
    question: 'Does the vehicle arrive where predicted?',
    failure: 'The vehicle was not where it was predicted to be',
  },
  orientation: {
    name: 'Predicted orientation',
    question: 'Does the vehicle point as predicted?',
    failure: 'The vehicle did not point as it was predicted to',
  },
};

/** A channel from a later version keeps the name that the log gives it. */
export function channelWords(channel: string): ChannelWords {
  if (Object.hasOwn(CHANNELS, channel)) return CHANNELS[channel as Channel];
  return { name: channel, failure: `The check “${channel}” failed` };
}

/** For a reason why the state is not trusted: the autopilot's own complaint, or a channel. */
export function faultWords(cause: string): string {
  const complaint = levelWords(cause);
  return complaint === cause ? channelWords(cause).failure : complaint;
}

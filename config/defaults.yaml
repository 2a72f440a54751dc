# Every setting, at its default. A config needs only the ones that differ.
# Flags of `baudguard run` override this file. docs/reference.md lists the forms of a link's URL.
# A path may start with ~/.
version: 1

# The one link to the autopilot. It has no default: set it here or with --autopilot.
# autopilot: serial:///dev/serial0:921600
# The baud rate of its serial line, where a router stands between. The guard asks only for what that carries.
# autopilot_baud: 57600 # 1200 to 12000000

# Links whose commands are guarded. Each is a URL, ID=URL, or an id and a url.
# An id has up to 64 letters, digits, dots, dashes and underscores, and is neither guard nor autopilot.
agents:
  # - udpout://127.0.0.1:14540
  # - { id: survey, url: 'tcpin://127.0.0.1:5770' }

# Once any contract is registered, an agent link that matches none moves nothing, unless its id is here.
agents_without_contract:
  # - camera

# Links whose commands always pass. An operator resumes and kills from here.
operators:
  # - udpout://127.0.0.1:14550

log_dir: logs # flight records; relative to the working folder
# The vehicle's key, ledger and latch. Unset: STATE_DIRECTORY, or baudguard in XDG_STATE_HOME or ~/.local/state.
# state_dir: /var/lib/baudguard
log_level: info # debug, info, warn or error
max_log_file_mb: 256 # 0.01 to 4096; past this, a new file starts once the vehicle is disarmed
# max_log_dir_mb: 8000 # 0.01 or more; past this, old records are deleted, those without an intervention first
monitor: false # true: decide and record, but pass everything and send no command

# Where the API and the console are served. A port alone is on loopback, and 0 takes a free one. Unset: nowhere.
# http: 127.0.0.1:8080
http_hosts: # names to answer to, besides IP addresses, localhost and this computer's own
  # - drone.example.com

# What the console's map is drawn on. Unset: a plain grid, and no outside server is asked.
map:
  # tiles: field.mbtiles # raster tiles, relative to this file; or a URL with {z}, {x} and {y}
  # attribution: Imagery by our survey # shown on the map; without it, the file's own

# This vehicle's sigmas, from `baudguard calibrate`; relative to this file. Unset: the built-in ones.
# profile: my-quad.yaml

# MAVLink signing. Without a key, signed frames pass untouched and the guard's own go unsigned.
signing:
  # key_file: signing.key # 64 hex digits, or 32 bytes; relative to this file
  verify: [] # the ids of the links on which every frame must be signed

# The vehicle to guard, where the autopilot's link carries several. Unset: the first one heard.
# vehicle_system_id: 1 # 1 to 255
component_id: 194 # 2 to 255; the guard's own, on the vehicle's system id
cycle_hz: 10 # 10 to 50 decisions a second

# Trust in the state drops when K of the last W outcomes are bad, once there are M.
baud:
  min_outcomes: 4 # M, 0 to W
  downgrade_threshold: 2 # K, 1 to W
  max_history: 32 # W, 1 to 1024

# What the state must meet to count as known.
level:
  # An older sample is stale.
  max_attitude_age_s: 1 # 0.1 to 2
  max_position_age_s: 1.5 # 0.1 to 5
  max_estimator_age_s: 3 # 0.1 to 10
  # Standard deviations from 0.01 to 100, where the autopilot reports them. Between the two limits the state is uncertain.
  position_known_std_m: 2
  position_unknown_std_m: 5
  velocity_known_std_mps: 1
  velocity_unknown_std_mps: 2

hold: steady # leans into the wind and flies its own descent (BAUD-v2); level keeps to BAUD-v1
min_hold_height_m: 3 # 0 to 100; below this the guard brakes or lands instead of holding
hold_timeout_s: 5 # 0.5 to 600; bad outcomes this far into a hold latch the guard; auto scales it by the cause
# What a latch does: auto, land, rtl, brake or kill. auto fits the response to the cause.
# rtl lands in place where the autopilot's Return would cross the site. kill stops the motors in the air.
fallback: auto
operator_wait_s: 180 # 0 to 3600; how long `auto` brakes for a human before it lands; at most 30 from 25% of battery
# Whether a latched guard switches a frozen receiver off until the vehicle disarms: auto, keep or switch_off.
# auto does so where that stores nothing. switch_off with `hold: level` also writes PX4's EKF2_GPS_CTRL.
frozen_gps: auto
agent_may_take_over: false # true: an agent may ask for the vehicle after a manual take-off

# Classes for an agent's messages and commands, by numeric id:
# read, feed, payload, motion, configuration or never. It cannot make motion harmless.
classify:
  messages:
    # 385: payload # TUNNEL
  commands:
    # 31010: payload # MAV_CMD_USER_1

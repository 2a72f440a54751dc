# Every setting, at its default. A config needs only the ones that differ.
# Flags of `baudguard run` override this file. docs/configuration.md gives the ranges.
version: 1

# The one link to the autopilot. It has no default: set it here or with --autopilot.
# autopilot: serial:///dev/serial0:921600
# The baud rate of its serial line, where a router stands between. The guard asks only for what that carries.
# autopilot_baud: 57600

# Links whose commands are guarded. Each is a URL, or an id and a url.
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
# state_dir: /var/lib/baudguard # the vehicle's key, ledger and latch; without it, ~/.local/state/baudguard
log_level: info # debug, info, warn or error
max_log_file_mb: 256 # past this, a new file starts once the vehicle is disarmed
# max_log_dir_mb: 8000 # past this, old records are deleted, those without an intervention first
monitor: false # true: decide and record, but pass everything and send no command

# Where the API and the console are served. Unset: nowhere.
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
  # key_file: signing.key # 64 hex digits; relative to this file
  verify: [] # the ids of the links on which every frame must be signed

# The vehicle to guard, where the autopilot's link carries several. Unset: the first one heard.
# vehicle_system_id: 1
component_id: 194 # the guard's own, on the vehicle's system id
cycle_hz: 10

# Trust in the state drops when K of the last W outcomes are bad, once there are M.
baud:
  min_outcomes: 4 # M
  downgrade_threshold: 2 # K
  max_history: 32 # W

# What the state must meet to count as known.
level:
  max_attitude_age_s: 1
  max_position_age_s: 1.5
  max_estimator_age_s: 3
  # Standard deviations, where the autopilot reports them. Between the two limits the state is uncertain.
  position_known_std_m: 2
  position_unknown_std_m: 5
  velocity_known_std_mps: 1
  velocity_unknown_std_mps: 2

hold: steady # leans into the wind and flies its own descent (BAUD-v2); level keeps to BAUD-v1
min_hold_height_m: 3 # below this the guard brakes or lands instead of holding level
hold_timeout_s: 5 # bad outcomes this far into a hold latch the guard; auto scales it by the cause
fallback: auto # what a latch does: auto, land, rtl, brake or kill
operator_wait_s: 180 # how long `auto` brakes for a human before it lands; at most 30 from 25% of battery
frozen_gps: auto # switches a frozen receiver off where that stores nothing; or keep, or switch_off
agent_may_take_over: false # true: an agent may ask for the vehicle after a manual take-off

# Classes for an agent's messages and commands, by numeric id:
# read, feed, payload, motion, configuration or never.
classify:
  messages:
    # 385: payload # TUNNEL
  commands:
    # 31010: payload # MAV_CMD_USER_1

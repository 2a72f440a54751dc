# ArduCopter SITL on this machine:  baudguard run --config config/sitl-arducopter.yaml
version: 1

# SITL's first serial port takes one client, so start it with `sim_vehicle.py --no-mavproxy`.
# Either program may start first.
autopilot: tcp://127.0.0.1:5760

agents:
  # The script listens on udpin://127.0.0.1:14540.
  - udpout://127.0.0.1:14540

operators:
  # Where ground stations listen by default.
  - udpout://127.0.0.1:14550

# PX4 SITL on this machine:  baudguard run --config config/sitl-px4.yaml
version: 1

# PX4 sends its onboard link here, where a script would otherwise listen.
autopilot: udpin://127.0.0.1:14540

agents:
  # Change the script's address to udpin://127.0.0.1:14640.
  - udpout://127.0.0.1:14640

operators:
  # Add a TCP link to 127.0.0.1:5790 in the ground station.
  # PX4 SITL also sends to UDP 14550 itself, and that link goes around the guard.
  - tcpin://127.0.0.1:5790

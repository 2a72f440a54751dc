# A Raspberry Pi whose UART is wired to a telemetry port of the autopilot.
version: 1

# Turn the Pi's serial console off, and set the same baud rate on the autopilot:
# SER_TEL2_BAUD on PX4, SERIAL2_BAUD on ArduCopter.
autopilot: serial:///dev/serial0:921600

agents:
  # The script on the Pi listens on udpin://127.0.0.1:14540.
  - id: onboard
    url: udpout://127.0.0.1:14540

operators:
  # Reach it from the ground through `ssh -L 5790:127.0.0.1:5790`.
  # Any program on the Pi can connect here too, so never give an agent this address.
  - id: ground
    url: tcpin://127.0.0.1:5790
  # Or send to one ground station, and hear no other address:
  # - udpout://192.168.4.2:14550

log_dir: /var/lib/baudguard/logs
state_dir: /var/lib/baudguard
max_log_dir_mb: 8000 # past this, old records are deleted
http: 127.0.0.1:8080 # for `baudguard status`, the API and the console

# Fly the first flights with this on, and read what the guard would have done.
# monitor: true

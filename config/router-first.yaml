# mavlink-router has the autopilot's port, so ground stations keep their link if the guard stops.
# The router's half is systemd/mavlink-router/router-first.conf.
version: 1

autopilot: udpout://127.0.0.1:14560
# On a slow port, give the router's baud rate, so that the guard asks only for what fits.
# autopilot_baud: 57600

agents:
  # The script on the Pi listens on udpin://127.0.0.1:14540. It never goes through the router.
  - id: onboard
    url: udpout://127.0.0.1:14540

operators:
  # The router's ground stations go around the guard. Its texts, Resume and Kill are on this link:
  # reach it through `ssh -L 5790:127.0.0.1:5790`.
  - id: ground
    url: tcpin://127.0.0.1:5790

log_dir: /var/lib/baudguard/logs
state_dir: /var/lib/baudguard
max_log_dir_mb: 8000 # past this, old records are deleted
http: 127.0.0.1:8080 # for `baudguard status`, the API and the console

# Fly the first flights with this on, and read what the guard would have done.
# monitor: true

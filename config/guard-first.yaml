# The guard has the autopilot's port, and mavlink-router serves the ground stations.
# The router's half is systemd/mavlink-router/guard-first.conf.
version: 1

autopilot: serial:///dev/serial0:921600

agents:
  # The script on the Pi listens on udpin://127.0.0.1:14540. It never goes through the router.
  - id: onboard
    url: udpout://127.0.0.1:14540

operators:
  - id: ground
    url: udpout://127.0.0.1:14561

log_dir: /var/lib/baudguard/logs
state_dir: /var/lib/baudguard
max_log_dir_mb: 8000 # past this, old records are deleted
http: 127.0.0.1:8080 # for `baudguard status`, the API and the console

# Fly the first flights with this on, and read what the guard would have done.
# monitor: true

# yaml-language-server: $schema=contract.schema.json
# Register it with `baudguard agents register FILE`. docs/contracts.md lists every key.
agents:
  - agent_id: survey
    version: 1.0.0 # a registered version never changes: raise it with every edit
    created_by: safety@example.com
    created_at: 2026-01-10T10:00:00Z
    mission: |
      Photograph the north field.
    contract:
      role: EXECUTOR
      allowed_actions: [takeoff, goto, move, route, orbit, survey, look, photo, stop, land, rtl, setpoints]

      # A proposal over one of these waits for an operator.
      max_speed_mps: 8
      max_climb_rate_mps: 3
      max_altitude_above_home_m: 40
      max_distance_from_home_m: 200

      # At this, the guard flies the vehicle home.
      min_battery_percent: 25

      # Nobody can override these. They lie beside the home of PX4's simulator.
      prohibited_zones:
        - { name: mast, center: [47.3985, 8.5456], radius_m: 20 }
        - name: road
          polygon: [[47.396, 8.544], [47.396, 8.548], [47.3958, 8.548], [47.3958, 8.544]]

      escalate_on_uncertainty: 0.65
      escalation_budget: { capacity: 3, refill_per_hour: 3 }

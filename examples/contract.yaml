# The contract that every example flies under. docs/agents.md says how to run them.
agents:
  - agent_id: example
    version: 1.0.0
    created_by: safety@example.com
    created_at: 2026-01-10T10:00:00Z
    mission: |
      Photograph the shed, 6 m north of home.
    contract:
      role: EXECUTOR
      allowed_actions: [takeoff, goto, move, route, look, photo, stop, land, rtl, setpoints]
      max_speed_mps: 5
      max_altitude_above_home_m: 15
      max_distance_from_home_m: 50
      prohibited_zones:
        # 3 m north of the simulator's home
        - { name: flagpole, center: [47.397769, 8.545594], radius_m: 1 }
      escalate_on_uncertainty: 0.65

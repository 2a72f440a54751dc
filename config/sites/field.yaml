# Put it in force with `baudguard site set FILE`. docs/contracts.md lists every key.
# Places are [latitude, longitude]. These lie around the home of PX4's simulator.
inclusion_fence:
  polygon: [[47.3970, 8.5445], [47.3992, 8.5445], [47.3992, 8.5470], [47.3970, 8.5470]]

prohibited_zones:
  - { name: mast, center: [47.3985, 8.5456], radius_m: 20 }
  - name: barn
    polygon: [[47.3978, 8.5462], [47.3980, 8.5462], [47.3980, 8.5465], [47.3978, 8.5465]]
    ceiling_above_home_m: 12 # it may be flown over

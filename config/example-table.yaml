# A researcher's study of a table that is already prepared, one row a case. It needs no crash files.
# Copy it to a study's config/config.yaml, and put in your own columns and levels.
title: Pedestrian crashes by lighting

cohorts:
  cases:
    table: data/cases.csv
    variables: [severity, lighting, road_type, weather, age_group]
    patterns:
      target: lighting
      select: false                 # keep every variable, and skip Boruta
      max_items: 3
      min_lift: 1.1
      scenarios:                    # left out: every level, with thresholds set from the data
        daylight: {support: 0.1, confidence: 0.7}
        dark: {support: 0.03, confidence: 0.5}
      mca:
        everyone: {where: {}, all_levels: true}   # plain MCA, as FactoMineR gives it
    severity:
      classes: {severe: [K, A], other: [B, C]}

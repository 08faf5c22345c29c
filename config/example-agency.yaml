# An agency's study: every crash, the roads to fund, and two groups in depth.
# Copy it to a study's config/config.yaml, and put in your own paths.
title: Road safety in the county
years: {min: 2015, max: 2024}
area: data/boundary.gpkg            # crashes outside it are left out of everything

crashes:
  layout: stats19                   # or michigan, fars, baac, or the path of your own layout
  files: ["data/crashes/*.csv"]     # drop a new year in, and run again

weather:
  files: data/weather.csv
  timezone: UTC                     # of this file's clock, not of the crashes'
  columns: {temperature_c: temperature_2m, precipitation_mm: precipitation}

bands:
  limit:                            # finer than the built-in speed bands
    from: speed_limit_mph
    edges: [30, 40]
    levels: [20 mph, 30 mph, faster]
    label: Speed limit

cohorts:
  pedestrians:
    where: {role: pedestrian}
    variables: [severity, lighting, season, weather, limit, age_band, driver_age_band]
    patterns: {target: lighting}
  cyclists:
    where: {role: cyclist}
    patterns: {target: severity}
    typology: false

hotspots: {cohort: pedestrians}     # left out: hotspots of all crashes

screening:
  roads: data/roads.gpkg
  road_class: functional_class
  volume: aadt                      # without it, part of a place's excess may be traffic
  exclude: {functional_class: [Private]}

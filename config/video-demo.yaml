# `make run-video` renders this footage and its labels, then runs the study in data/video-demo.
title: "From video to advice: rendered footage of a generated street"

detector:
  weights: yolo11n.yaml           # an untrained network, so that the demo downloads nothing
  labels: labels                  # rendered pictures of other people than the videos'
  training: {epochs: 16, tile_px: 224, batch: 4}
  chunk_s: 15
  preview_s: 6

sites:
  station:
    reference: reference.jpg
    metres_per_pixel: 0.03
    crosswalks:
      main: [[170, 160], [470, 160], [470, 290], [170, 290]]
    recordings:
      - video: morning.mp4
      - video: evening.mp4        # from higher up, and facing the other way

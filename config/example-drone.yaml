# A crosswalk filmed from a drone. docs/video.md goes from no weights to advice.
# Copy it to a study's config/config.yaml, and put in your own paths and corners.
title: The crosswalk at the campus gate

detector:
  labels: labels                    # your labelled frames; or `weights: my_model.pt`

sites:
  campus:
    # `crashflow calibrate` saves the picture, and gives the scale and the corners.
    reference: site.jpg
    metres_per_pixel: 0.011
    crosswalks:
      main: [[1310, 790], [2490, 790], [2490, 1330], [1310, 1330]]   # first edge: kerb to kerb
    recordings:
      - {video: video/morning.mp4, trim: [30, 1150]}   # seconds; leaves out take-off and landing
      - video/evening.mp4
      - {tracks: earlier_study.csv, fps: 23.98}        # another tool's, in the picture's pixels

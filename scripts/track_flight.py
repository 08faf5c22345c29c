from crashflow.config.video import TrackerSettings
from crashflow.job import logged
from crashflow.video.extra import require_extra

with logged(snakemake.log[0]):
    require_extra()
    import pandas as pd

    from crashflow.video.flight import track_flight

    frames, tracks = track_flight(
        snakemake.params.video,
        pd.concat(map(pd.read_parquet, snakemake.input.frames), ignore_index=True),
        pd.concat(map(pd.read_parquet, snakemake.input.detections), ignore_index=True),
        snakemake.params.crosswalks,
        TrackerSettings.model_validate_json(snakemake.params.tracker),
        snakemake.params.foot,
        snakemake.params.camera_height_m,
    )
    frames.to_parquet(snakemake.output.frames)
    tracks.to_parquet(snakemake.output.tracks)

include: "inputs/video.smk"


for site_name, site_flights in FLIGHTS.items():
    require_files(site_name, study.sites[site_name])
    for site_flight in site_flights.values():
        if not Path(site_flight.reference).is_file():
            raise InputError(f"The reference picture {site_flight.reference} cannot be found.")
        SOURCE_FILES += [site_flight.video, site_flight.reference, *WEIGHTS_FILES]


wildcard_constraints:
    flight=NAME_PATTERN,
    chunk=r"\d+",


rule preview:
    """Show a part of each flight with boxes and identities, and project the whole run's time."""
    input:
        each_flight("results/preview/{site}/{flight}.mp4"),


rule frames_to_label:
    """Export varied frames of each flight, to be labelled."""
    input:
        each_flight("results/to_label/{site}/{flight}.zip"),


rule machine_labels:
    """Label frames of each flight from what moves in it, to be looked at or corrected."""
    input:
        each_flight("results/labels/{site}/{flight}.zip"),


rule train_detector:
    """Train the detector on the labels that the config names."""
    input:
        TRAINED,


rule fetch_weights:
    """Check the user's weights, or download the model that is named."""
    input:
        given(*WEIGHTS_FILES),
    output:
        "results/detector/given.pt",
    log:
        "results/logs/fetch_weights.log",
    # A cluster's nodes are often off the network.
    localrule: True
    conda:
        "../envs/video.yaml"
    threads: 1
    params:
        weights=value(DETECTOR.weights),
        files=lambda wildcards: [file_hash(path) for path in WEIGHTS_FILES],
        version=VERSIONS["fetch_weights"],
    script:
        "../scripts/fetch_weights.py"


rule label_flight:
    """Follow what moves in a flight, and label frames from the clean tracks."""
    input:
        video_of,
        plan=f"{FLIGHT.folder}/plan.parquet",
        reference=f"{FLIGHT.folder}/reference.jpg",
    output:
        **LABELLING.paths(),
        labels="results/labels/{site}/{flight}.zip",
        sheet="results/labels/{site}/{flight}.jpg",
        mattes=f"{FLIGHT.folder}/mattes.zip",
    log:
        "results/logs/{site}/{flight}/label_flight.log",
    conda:
        "../envs/video.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(4000, per_input_mb=0),
        runtime=runtime_min(60, per_input_gb=0),
    params:
        flight=flight_json,
        files=flight_hashes,
        metres_per_pixel=known_scale,
        overhead=DETECTOR.training.overhead,
        version=VERSIONS["label_flight"],
    script:
        "../scripts/label_flight.py"


rule fit_detector:
    """Train YOLO on tiles of the labelled pictures, and score it on those held out."""
    input:
        given(*WEIGHTS_FILES),
        labels=if_labelled(each_flight("results/labels/{site}/{flight}.zip")),
        mattes=if_labelled(each_flight(f"{FLIGHT.folder}/mattes.zip")),
    output:
        **TRAINING.paths(),
        weights="results/detector/trained.pt",
    log:
        "results/logs/fit_detector.log",
    conda:
        "../envs/video.yaml"
    threads: 8
    resources:
        gpu=GPUS,
        device=DETECTOR.device,
        mem_mb=memory_mb(12000, per_input_mb=0),
        runtime=runtime_min(240, per_input_gb=0),
    params:
        settings=as_json(DETECTOR, include={"weights", "labels", "classes", "training"}),
        files=training_hash,
        seed=study.seed,
        version=VERSIONS["fit_detector"],
    script:
        "../scripts/fit_detector.py"


checkpoint plan_flight:
    """List a video's frames, choose those to examine, and cut them into chunks."""
    input:
        video_of,
    output:
        plan=f"{FLIGHT.folder}/plan.parquet",
        chunks=f"{FLIGHT.folder}/chunks.txt",
        reference=f"{FLIGHT.folder}/reference.jpg",
    log:
        "results/logs/{site}/{flight}/plan_flight.log",
    conda:
        "../envs/video.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(1000, per_input_mb=0),
        runtime=runtime_min(10, per_input_gb=1),
    params:
        flight=flight_json,
        files=flight_hashes,
        version=VERSIONS["plan_flight"],
    script:
        "../scripts/plan_flight.py"


rule detect_chunk:
    """Decode, steady and search one chunk of a flight."""
    input:
        video_of,
        plan=f"{FLIGHT.folder}/plan.parquet",
        reference=f"{FLIGHT.folder}/reference.jpg",
        weights=WEIGHTS,
    output:
        frames=f"{FLIGHT.folder}/chunks/{{chunk}}.frames.parquet",
        detections=f"{FLIGHT.folder}/chunks/{{chunk}}.detections.parquet",
    log:
        "results/logs/{site}/{flight}/detect_{chunk}.log",
    conda:
        "../envs/video.yaml"
    threads: 4 if GPUS else 1
    resources:
        gpu=GPUS,
        device=DETECTOR.device,
        mem_mb=memory_mb(4000, per_input_mb=0),
        runtime=runtime_min(10 + DETECTOR.chunk_s * DETECTOR.fps / 30, per_input_gb=0),
    params:
        flight=flight_json,
        files=flight_hashes,
        inference=INFERENCE,
        version=VERSIONS["detect_chunk"],
    script:
        "../scripts/detect_chunk.py"


rule track_flight:
    """Join a whole flight's detections into tracks, across the cuts between its chunks."""
    input:
        frames=flight_chunks("frames"),
        detections=flight_chunks("detections"),
    output:
        frames=f"{FLIGHT.folder}/frames.parquet",
        tracks=f"{FLIGHT.folder}/tracks.parquet",
    log:
        "results/logs/{site}/{flight}/track_flight.log",
    conda:
        "../envs/video.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(1000, per_input_mb=40),
        runtime=runtime_min(10, per_input_gb=100),
    params:
        video=lambda wildcards: flight_of(wildcards).video,
        crosswalks=crosswalks_of,
        foot=lambda wildcards: filled_recording(wildcards).anchor == "foot",
        camera_height_m=lambda wildcards: filled_recording(wildcards).camera_height_m,
        tracker=as_json(study.tracker),
        code=code_hash("track_flight"),
    script:
        "../scripts/track_flight.py"


rule summarise_flights:
    """Pool a site's detections, and count what was used, left out and found."""
    input:
        plans=of_site("plan.parquet"),
        frames=of_site("frames.parquet"),
        tracks=of_site("tracks.parquet"),
        detections=site_chunks,
        labelling=if_labelled(of_site("labelling.parquet")),
        moving=if_labelled(of_site("moving.parquet")),
    output:
        **VIDEO.paths(),
    log:
        "results/logs/{site}/summarise_flights.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(1000, per_input_mb=5),
        runtime=runtime_min(10, per_input_gb=10),
    params:
        names=lambda wildcards: {key: one.name for key, one in FLIGHTS[wildcards.site].items()},
        code=code_hash("summarise_flights"),
    script:
        "../scripts/summarise_flights.py"


use rule word_records as word_video with:
    input:
        **VIDEO.paths("flights labelling"),
    output:
        findings=f"{VIDEO.folder}/video_findings.parquet",
    log:
        "results/logs/{site}/word_video.log",
    params:
        **wording("video", lambda wildcards: {"name": wildcards.site}),


VIDEO_RESULTS = expand(outputs_of(rules.summarise_flights, rules.word_video), site=FLIGHTS)
REPORT_INPUTS += VIDEO_RESULTS + TRAINED


rule tracks:
    """Detect and track the road users in every video."""
    input:
        VIDEO_RESULTS,


rule preview_flight:
    """Detect, track and draw the middle of a flight."""
    input:
        video_of,
        plan=f"{FLIGHT.folder}/plan.parquet",
        reference=f"{FLIGHT.folder}/reference.jpg",
        weights=WEIGHTS,
        labelling=if_labelled(list(LABELLING.paths().values())),
    output:
        clip="results/preview/{site}/{flight}.mp4",
        estimate="results/preview/{site}/{flight}.txt",
    log:
        "results/logs/{site}/{flight}/preview_flight.log",
    conda:
        "../envs/video.yaml"
    threads: 4 if GPUS else 1
    resources:
        gpu=GPUS,
        device=DETECTOR.device,
        mem_mb=memory_mb(4000, per_input_mb=0),
        runtime=runtime_min(10 + DETECTOR.preview_s * DETECTOR.fps / 30, per_input_gb=0),
    params:
        flight=flight_json,
        files=flight_hashes,
        inference=INFERENCE,
        crosswalks=crosswalks_of,
        tracker=as_json(study.tracker),
        length_s=DETECTOR.preview_s,
        code=code_hash("preview_flight"),
    script:
        "../scripts/preview_flight.py"


rule export_frames:
    """Choose a flight's most varied frames."""
    input:
        video_of,
        plan=f"{FLIGHT.folder}/plan.parquet",
        reference=f"{FLIGHT.folder}/reference.jpg",
    output:
        "results/to_label/{site}/{flight}.zip",
    log:
        "results/logs/{site}/{flight}/export_frames.log",
    conda:
        "../envs/video.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(2000, per_input_mb=0),
        runtime=runtime_min(30, per_input_gb=0),
    params:
        flight=flight_json,
        files=flight_hashes,
        frames=DETECTOR.frames_to_label,
        code=code_hash("export_frames"),
    script:
        "../scripts/export_frames.py"

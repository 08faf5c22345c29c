from crashflow.config.flights import with_tracks
from crashflow.config.sites import CrossingAnalysis, SiteFootage, require_files
from crashflow.results.schemas.crossings import CROSSINGS, HISTORY, TRACKS

SITES = {name: with_tracks(name, site) for name, site in study.active_sites().items()}
for name in SITES:
    require_files(name, study.sites[name])
    SOURCE_FILES += study.sites[name].files()
    if name in FLIGHTS:  # or a wrong scale would show only after hours of detection
        from crashflow.tracks.geometry_checks import check_geometry

        check_geometry(study.sites[name])


include: "inputs/crossings.smk"


rule clean_tracks:
    """Read a site's tracks, mend them and pool them in metres."""
    input:
        lambda wildcards: given(*own_files(wildcards)),
        unpack(files_from_video),
    output:
        **TRACKS.paths(),
    log:
        "results/logs/{site}/clean_tracks.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(350, per_input_mb=10),
        runtime=runtime_min(10, per_input_gb=10),
    params:
        settings=lambda wildcards: SITES[wildcards.site].json_for(SiteFootage),
        files=lambda wildcards: content_hashes(own_files(wildcards)),
        code=code_hash("clean_tracks"),
    script:
        "../scripts/clean_tracks.py"


rule study_crossings:
    """Find the crossings, their patterns and their conflicts, and design the marking."""
    input:
        **TRACKS.paths("trajectories road_users recordings crosswalks"),
    output:
        **CROSSINGS.paths(),
    log:
        "results/logs/{site}/study_crossings.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(450, per_input_mb=8),
        runtime=runtime_min(10, per_input_gb=10),
    params:
        settings=lambda wildcards: SITES[wildcards.site].json_for(CrossingAnalysis),
        seed=study.seed,
        code=code_hash("study_crossings"),
    script:
        "../scripts/study_crossings.py"


use rule word_records as word_crossings with:
    input:
        **TRACKS.paths("road_users"),
        **CROSSINGS.paths("crossings set_aside clustering summary by_recording agreement"),
        **CROSSINGS.paths("advice measures conflicts"),
    output:
        findings=f"{CROSSINGS.folder}/findings.parquet",
        conflict_findings=f"{CROSSINGS.folder}/conflict_findings.parquet",
    log:
        "results/logs/{site}/word_crossings.log",
    params:
        **wording("crossings", crossings_subject),


rule site_history:
    """Count the crashes recorded at a site."""
    input:
        **RECORDS.paths("crashes"),
    output:
        **HISTORY.paths(),
    log:
        "results/logs/{site}/site_history.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(300, per_input_mb=4),
        runtime=runtime_min(10, per_input_gb=10),
    params:
        settings=lambda wildcards: SITES[wildcards.site].location.model_dump_json(),
        code=code_hash("site_history"),
    script:
        "../scripts/site_history.py"


use rule word_records as word_history with:
    input:
        **HISTORY.paths(),
        **RECORDS.paths("labels"),
    output:
        history_findings=f"{HISTORY.folder}/history_findings.parquet",
    log:
        "results/logs/{site}/word_history.log",
    params:
        **wording("crossings", history_subject),


SITE_RESULTS = expand(
    outputs_of(rules.clean_tracks, rules.study_crossings, rules.word_crossings), site=SITES
)
SITE_RESULTS += expand(
    outputs_of(rules.site_history, rules.word_history),
    site=[name for name, site in SITES.items() if site.location and study.crashes],
)
REPORT_INPUTS += SITE_RESULTS


rule crossings:
    """Study how people cross at each site."""
    input:
        SITE_RESULTS,

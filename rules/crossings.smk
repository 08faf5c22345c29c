from crashflow.config.flights import with_tracks
from crashflow.config.sites import CrossingAnalysis, SiteFootage, require_files


include: "inputs/crossings.smk"


SITES = {name: with_tracks(name, site) for name, site in study.active_sites().items()}
SITE_RESULTS = []
for site_name, site_settings in SITES.items():
    require_files(site_name, study.sites[site_name])
    SOURCE_FILES += study.sites[site_name].files()
    site_results = CLEAN_TABLES + CROSSING_TABLES + CONFLICT_TABLES
    if site_settings.location and study.crashes:
        site_results += HISTORY_TABLES
    SITE_RESULTS += site_tables(site_results, site_name).values()
REPORT_INPUTS += SITE_RESULTS


wildcard_constraints:
    site=NAME_PATTERN,


rule crossings:
    """Study how people cross at each site."""
    input:
        SITE_RESULTS,


rule clean_tracks:
    """Read a site's tracks, mend them and pool them in metres."""
    input:
        site_files,
        flights=site_flights_table,
    output:
        **site_tables(CLEAN_TABLES),
    log:
        "results/logs/{site}/clean_tracks.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(600, per_input_mb=10),
        runtime=runtime_min(10, per_input_gb=10),
    params:
        settings=lambda wildcards: SITES[wildcards.site].json_for(SiteFootage),
        files=lambda wildcards: [file_hash(path) for path in given_files(wildcards)],
        code=code_hash("clean_tracks"),
    script:
        "../scripts/clean_tracks.py"


rule study_crossings:
    """Find the crossings and their patterns, and design the marking."""
    input:
        **site_tables(["trajectories", "road_users", "recordings", "crosswalks"]),
    output:
        **site_tables(CROSSING_TABLES),
    log:
        "results/logs/{site}/study_crossings.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(900, per_input_mb=6),
        runtime=runtime_min(10, per_input_gb=10),
    params:
        settings=lambda wildcards: SITES[wildcards.site].json_for(CrossingAnalysis),
        seed=study.seed,
        code=code_hash("study_crossings"),
    script:
        "../scripts/study_crossings.py"


rule study_conflicts:
    """Measure how close in time pedestrians and vehicles come."""
    input:
        **site_tables(["trajectories", "road_users", "crosswalks"]),
    output:
        **site_tables(CONFLICT_TABLES),
    log:
        "results/logs/{site}/study_conflicts.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(500, per_input_mb=8),
        runtime=runtime_min(10, per_input_gb=10),
    params:
        settings=lambda wildcards: SITES[wildcards.site].conflicts.model_dump_json(),
        code=code_hash("study_conflicts"),
    script:
        "../scripts/study_conflicts.py"


rule site_history:
    """Count the crashes recorded at a site."""
    input:
        crashes="results/records/crashes.parquet",
    output:
        **site_tables(HISTORY_TABLES),
    log:
        "results/logs/{site}/site_history.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(500, per_input_mb=10),
        runtime=runtime_min(10, per_input_gb=10),
    params:
        settings=lambda wildcards: SITES[wildcards.site].location.model_dump_json(),
        code=code_hash("site_history"),
    script:
        "../scripts/site_history.py"

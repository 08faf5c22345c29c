EXPLORER_TABLES = [*RECORDS.paths("crashes labels coverage source").values()]
if HAS_SCREENING:
    EXPLORER_TABLES += SCREENING.paths("all sites crash_sites priorities members").values()
    EXPLORER_TABLES += SCREENING.paths("set_aside summary").values()
if HAS_HOTSPOTS:
    EXPLORER_TABLES += HOTSPOTS.paths("hotspots members set_aside summary").values()
if HAS_DIAGNOSIS:
    EXPLORER_TABLES += DIAGNOSIS.paths("places crashes problems movements summary").values()


rule write_explorer:
    """Write the page in which every crash can be filtered, found on a map and listed."""
    input:
        EXPLORER_TABLES,
    output:
        "results/untitled/explorer.html",
    log:
        "results/logs/write_explorer.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(300, per_input_mb=9),
        runtime=runtime_min(10, per_input_gb=20),
    params:
        units=value(study.units),
        basemap=as_json(study.basemap),
        notice="The crashes are generated, and describe no real place." if study.demo else "",
        code=code_hash("write_explorer", *PACKAGE_DIR.glob("report/explorer/page/*")),
    script:
        "../scripts/write_explorer.py"


rule title_explorer:
    """Put the title into finished files. The report uses this rule too."""
    input:
        page=rules.write_explorer.output[0],
    output:
        page="results/explorer.html",
    log:
        "results/logs/title_explorer.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(500, per_input_mb=0),
        runtime=runtime_min(5, per_input_gb=5),
    params:
        title=value(study.title),
        code=code_hash("add_title"),
    script:
        "../scripts/add_title.py"


EXPLORER_RESULTS = outputs_of(rules.title_explorer) if study.crashes else []


rule explorer:
    """Write explorer.html, and only the analyses that it shows."""
    input:
        EXPLORER_RESULTS,

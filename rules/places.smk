from crashflow.input_files import content_hashes, find_files


include: "inputs/places.smk"


HOTSPOT_RESULTS, RISK_RESULTS, SCREENING_RESULTS = [], [], []

if study.crashes and study.hotspots.enabled:
    HOTSPOT_COHORT = hotspot_cohort(study.hotspots.cohort)

    rule find_hotspots:
        """Cluster the crashes, rank the clusters by severity, and back-test them."""
        input:
            **record_tables("crashes", "persons", "labels"),
            **HOTSPOT_COHORT,
            countermeasures=ancient(study.countermeasures_path()),
        output:
            **place_tables(
                "hotspots",
                "hotspots members years unusual backtest backdrop set_aside summary findings",
            ),
        log:
            "results/logs/find_hotspots.log",
        # With the forecast, this is the longest chain of jobs.
        priority: 1
        conda:
            "../envs/base.yaml"
        threads: 1
        resources:
            mem_mb=memory_mb(1000, per_input_mb=40),
            runtime=runtime_min(10, per_input_gb=30),
        params:
            settings=as_json(study.hotspots),
            placeholders=as_json(study.placeholders),
            content=content_hashes([study.countermeasures_path()]),
            code=code_hash("find_hotspots"),
        script:
            "../scripts/find_hotspots.py"

    HOTSPOT_RESULTS = list(rules.find_hotspots.output)


if HOTSPOT_RESULTS and study.risk.enabled:
    WEATHER_FILES = find_files(study.weather.files, "weather.files") if study.weather else []
    SOURCE_FILES += map(str, study.risk.weather_files())

    rule forecast_risk:
        """Forecast each hotspot's crashes by the hour, and test that on later records."""
        input:
            **record_tables("crashes"),
            **HOTSPOT_COHORT,
            **place_tables("hotspots", "hotspots members summary"),
            weather=ancient([*WEATHER_FILES, *study.risk.weather_files()]),
        output:
            **place_tables(
                "risk",
                "forecast metrics comparisons calibration days importances summary findings",
            ),
        log:
            "results/logs/forecast_risk.log",
        priority: 1
        conda:
            "../envs/base.yaml"
        threads: 4 if study.risk.paper_baseline else 1
        resources:
            mem_mb=memory_mb(2000, per_input_mb=40),
            runtime=runtime_min(60 if study.risk.paper_baseline else 15, per_input_gb=60),
        params:
            settings=as_json(study.risk),
            hotspots=as_json(study.hotspots),
            placeholders=as_json(study.placeholders),
            context=as_json(RECORD_KEYS, exclude={"traffic"}),
            seed=study.seed,
            content=content_hashes([*WEATHER_FILES, *study.risk.weather_files()]),
            code=code_hash("forecast_risk"),
        script:
            "../scripts/forecast_risk.py"

    RISK_RESULTS = list(rules.forecast_risk.output)


if study.screening.roads and study.screening.enabled:
    if not study.crashes:
        raise InputError("`screening` needs crash records. Add `crashes` to the config.")
    SCREENING_FILES = {
        "roads": study.screening.road_files(),
        "area": [study.area] if study.area else [],
        "costs": [study.screening.crash_costs_path()],
        "countermeasures": [study.countermeasures_path()],
    }
    SOURCE_FILES += map(str, SCREENING_FILES["roads"])
    SOURCE_FILES += filter(None, [study.screening.crash_costs])

    rule screen_network:
        """Estimate each road's crashes, list the places to fund, and back-test the ranking."""
        input:
            **record_tables("crashes", "persons", "labels"),
            **{name: ancient(paths) for name, paths in SCREENING_FILES.items()},
        output:
            **place_tables(
                "screening",
                "all severe pedestrian cyclist vehicle junctions priorities members unusual "
                "measures backtest set_aside roads_left_out crash_costs countermeasures summary "
                "findings",
            ),
        log:
            "results/logs/screen_network.log",
        conda:
            "../envs/base.yaml"
        threads: 1
        resources:
            mem_mb=memory_mb(1500, per_input_mb=30),
            runtime=runtime_min(10, per_input_gb=30),
        params:
            settings=as_json(study.screening, exclude={"credit"}),
            placeholders=as_json(study.placeholders),
            seed=study.seed,
            content=[content_hashes(paths) for paths in SCREENING_FILES.values()],
            code=code_hash("screen_network"),
        script:
            "../scripts/screen_network.py"

    SCREENING_RESULTS = list(rules.screen_network.output)


if HOTSPOT_RESULTS or SCREENING_RESULTS:

    rule write_layers:
        """Gather the hotspots and the screened roads for GIS."""
        input:
            HOTSPOT_RESULTS + SCREENING_RESULTS,
        output:
            "results/layers.gpkg",
        log:
            "results/logs/write_layers.log",
        conda:
            "../envs/base.yaml"
        threads: 1
        resources:
            mem_mb=memory_mb(1000, per_input_mb=10),
            runtime=runtime_min(10, per_input_gb=10),
        params:
            code=code_hash("write_layers"),
        script:
            "../scripts/write_layers.py"

    REPORT_INPUTS += [
        *HOTSPOT_RESULTS,
        *RISK_RESULTS,
        *SCREENING_RESULTS,
        *rules.write_layers.output,
    ]


rule hotspots:
    """Find the places where crashes gather."""
    input:
        HOTSPOT_RESULTS,


rule risk:
    """Forecast which hotspots are active when."""
    input:
        RISK_RESULTS,


rule screening:
    """Rank the road network, and list the places to fund."""
    input:
        SCREENING_RESULTS,

CLEAN_TABLES = [
    "tracks",
    "trajectories",
    "road_users",
    "recordings",
    "crosswalks",
    "view",
]
CROSSING_TABLES = "crossings paths set_aside clustering k_distances bands outside summary tests histograms by_recording agreement advice markings measures findings".split()
CONFLICT_TABLES = ["conflicts", "conflict_findings"]
HISTORY_TABLES = ["history", "history_findings"]


def site_tables(names, site="{site}"):
    return {name: f"results/sites/{site}/{name}.parquet" for name in names}


def given_files(wildcards):
    """The user's own files among a site's. The rest come from its videos."""
    given = study.sites[wildcards.site].files()
    return [path for path in SITES[wildcards.site].files() if path in given]


def site_files(wildcards):
    given = given_files(wildcards)
    return [ancient(path) if path in given else path for path in SITES[wildcards.site].files()]


def site_flights_table(wildcards):
    filmed = wildcards.site in FLIGHTS
    return [f"results/sites/{wildcards.site}/flights.parquet"] if filmed else []

from crashflow.errors import suggest


def place_tables(branch, names):
    return {name: f"results/{branch}/{name}.parquet" for name in names.split()}


def record_tables(*names):
    return {name: f"results/records/{name}.parquet" for name in names}


def as_json(settings, **options):
    return lambda wildcards: settings.model_dump_json(**options)


def hotspot_cohort(name):
    usable = [name for name, cohort in study.cohorts.items() if not cohort.table]
    if name and name not in usable:
        raise InputError(
            f"`hotspots.cohort` is '{name}', which is no cohort of the crash records. "
            + suggest(name, usable)
        )
    return {"cohort": f"results/cohorts/{name}/rows.parquet"} if name else {}

from crashflow.paths import NATURAL_TIES, PACKAGE_DIR
from crashflow.results.schemas.findings import RECORDING
from crashflow.runtime.fingerprints import library_hash
from crashflow.runtime.input_files import content_hashes, declarable, find_files


def given(*paths):
    """Users' files as inputs. Their times mean nothing: their hashes go into `params`."""
    return [ancient(path) for path in declarable(filter(None, paths))]


def require_file(path, key):
    if not Path(path).is_file():
        raise InputError(
            f"{key} names {path}, but there is no such file. "
            f"Check the path; it starts at {Path.cwd()}."
        )
    SOURCE_FILES.append(path)


def value(anything):
    """Snakemake reads braces in a parameter as wildcards, unless a function gives it."""
    return lambda wildcards: anything


def as_json(settings, **options):
    return lambda wildcards: settings.model_dump_json(**options)


def cohort_of(wildcards):
    return study.cohorts[wildcards.cohort]


def cohort_records(wildcards):
    cohort = cohort_of(wildcards)
    return {} if cohort.table else RECORDS.paths(f"crashes {cohort.rows} columns labels")


def cohort_recording(wildcards):
    return {} if cohort_of(wildcards).table else RECORDS.paths(RECORDING)


def scenario_levels(wildcards):
    return list(cohort_of(wildcards).patterns.scenarios or [])


def cohort_subject(wildcards):
    noun = cohort_of(wildcards).noun
    return {"name": wildcards.cohort, "noun": noun, "peers": len(study.cohorts)}


def wording(analysis, subject=value({})):
    """The parameters of a job that puts an analysis's tables into sentences."""
    code = library_hash(
        PACKAGE_DIR / "sentences.py", PACKAGE_DIR / analysis / "findings.py", NATURAL_TIES
    )
    return {"analysis": analysis, "subject": subject, "code": code}


def outputs_of(*these_rules):
    return [path for one in these_rules for path in one.output]

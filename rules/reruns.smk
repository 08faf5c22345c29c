# Lists the study's jobs, so that their receipts decide what reruns and what is left over.

from types import SimpleNamespace

from crashflow.runtime.receipts import Job
from crashflow.runtime.reruns import remove_leftovers, stale_jobs

OWN_RULES = [one for one in workflow.rules if one.name not in EARLIER_RULES]
JOB_RULES = [one for one in OWN_RULES if not one.norun]
SURVEYING = False


def surveyed_jobs(targets):
    """Return the jobs behind these rules' inputs, each after those that it needs."""
    global SURVEYING
    jobs, made = [], set()

    def visit(path):
        if path in made or path.is_ancient:
            return
        producer = next(one for one in JOB_RULES if one.is_producer(path))
        wildcards = producer.get_wildcards(path)
        inputs = producer.expand_input(wildcards)[0]
        outputs = list(map(str, producer.expand_output(wildcards)[0]))
        made.update(outputs)
        for needed in inputs:
            visit(needed)
        params = {
            name: param(SimpleNamespace(**wildcards)) if callable(param) else param
            for name, param in producer.params.items()
        }
        log = str(producer.expand_log(wildcards)[0])
        jobs.append(Job(log, params, list(map(str, inputs)), outputs))

    SURVEYING = True
    for target in targets:
        for path in target.input:
            visit(path)
    SURVEYING = False
    return jobs


def all_jobs():
    return surveyed_jobs([one for one in OWN_RULES if one.norun])


def forcing_stale(producer, reasons):
    """Return an input function. Only those run between the making of the DAG and its use."""

    def force(wildcards):
        if not SURVEYING:
            outputs = producer.expand_output(dict(wildcards.items()))[0]
            if reason := reasons.pop(outputs[0], None):
                workflow.dag.forcefiles.update(outputs)
                if workflow.dryrun and outputs[0] in EXISTING:
                    print(f"crashflow: {outputs[0]} is out of date: {reason}.", file=sys.stderr)
        return []

    return force


def tidy_up():
    """Remove what the config no longer asks for, but for what took hours or is the user's own."""
    cheap = [one for one in JOB_RULES if "version" not in one.params.keys()]
    sources = {Path(path).resolve() for path in SOURCE_FILES}

    def is_ours(path):
        candidates = JOB_RULES if path.endswith(".log") else cheap
        is_made = any(one.is_producer(path) for one in candidates)
        return is_made and not any(file.is_relative_to(Path(path).resolve()) for file in sources)

    remove_leftovers(all_jobs(), is_ours)
    behind_report = surveyed_jobs([one for one in OWN_RULES if one.name == "all"])
    if Path("results/report.html").exists() and any(job.why_stale() for job in behind_report):
        print("crashflow: the report is out of date. Run with no target.", file=sys.stderr)


if workflow.is_main_process:
    REASONS = {job.outputs[0]: reason for job, reason in stale_jobs(all_jobs())}
    EXISTING = set(filter(os.path.exists, REASONS))
    for producer in JOB_RULES:
        producer.set_input(forcing_stale(producer, REASONS))

# Wording and titling take less time than a cluster's queue, and wording less than starting Python.

WORD_RULES = [one for one in OWN_RULES if one.name.startswith("word_")]

# `use rule` would reset a rule's own `localrule`.
workflow.localrules("title_explorer", "report", *(one.name for one in WORD_RULES))


def use_threads(wildcards):
    """Act as `--force-use-threads`, unless the study has `run:` rules of its own to be upset.

    It is an input function, since the settings of the run do not exist while rules are read.
    """
    is_alone = not any(
        one.is_run and not one.norun for one in workflow.rules if one not in OWN_RULES
    )
    if workflow.execution_settings and is_alone:
        workflow.execution_settings.use_threads = True
    return []


for wording_job in WORD_RULES:
    wording_job.set_input(use_threads)

# On one machine, large jobs take turns, so that a large study fits a laptop.
# `--resources mem_mb=` sets another limit. Video is limited by its GPUs and cores instead.

LEAST_BUDGET_MB, BUDGET_MB_PER_CORE = 3600, 450

IS_ONE_MACHINE = workflow.is_main_process and workflow.nodes is None

if IS_ONE_MACHINE and not FLIGHTS and "mem_mb" not in workflow.global_resources.keys():
    cores = workflow.resource_settings.cores or 1
    workflow.register_resource("mem_mb", max(LEAST_BUDGET_MB, BUDGET_MB_PER_CORE * cores))

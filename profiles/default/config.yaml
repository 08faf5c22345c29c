rerun-incomplete: true
scheduler: greedy
# The jobs that word findings then run inside Snakemake, and start no Python of their own.
force-use-threads: true

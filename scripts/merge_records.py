from pathlib import Path

from crashflow.config.layouts import Layout
from crashflow.config.records import RecordKeys
from crashflow.records.assemble import assemble_records
from crashflow.records.ingest.parts import load_parts
from crashflow.records.ingest.reading import ingest_sources
from crashflow.records.ingest.sources import Source, Standing
from crashflow.results.schemas.records import RECORDS
from crashflow.results.tables import write_in_parts
from crashflow.runtime.job import running

with running(snakemake):
    params, threads = snakemake.params, snakemake.threads
    layout = Layout.model_validate_json(params.layout)
    keys = RecordKeys.model_validate_json(params.settings)
    sources = [Source(path, Standing(standing)) for path, standing in params.sources]
    staged = {path.name: path for batch in snakemake.input.staged for path in Path(batch).iterdir()}
    newest = [source for source in sources if source.path in params.newest]
    ingested = ingest_sources(newest, layout, keys.timezone, threads)
    files = {
        source: ingested[source] if source in ingested else load_parts(staged[source.folder_name])
        for source in sources
    }
    records = assemble_records(files, layout, keys, threads)
    write_in_parts(RECORDS, records.in_slices(), snakemake.output, threads)

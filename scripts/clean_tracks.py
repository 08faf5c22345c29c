import pandas as pd

from crashflow.config.sites import SiteFootage
from crashflow.crossings.cleaning import clean_site
from crashflow.job import logged
from crashflow.result_tables import write_tables

with logged(snakemake.log[0]):
    footage = SiteFootage.model_validate_json(snakemake.params.settings)
    minutes = {
        flight.recording: flight.minutes_used
        for path in snakemake.input.flights
        for flight in pd.read_parquet(path).itertuples()
    }
    write_tables(vars(clean_site(footage, minutes)), snakemake.output)

"""What ingest makes of one table in one sheet, and its form on disk until the merge."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


@dataclass
class Part:
    sheet: str
    table: str
    is_counted: bool
    """Whether the sheet's rows are rows of this table. A flat sheet also feeds other tables."""
    rows_read: int
    skipped: Sequence[tuple[int, str, bool]]
    """Rows that are not in `data`: the row, the reason, and whether that is a fault."""
    odd_values: Sequence[tuple[str, str, str, str, int]]
    absent: Sequence[str]
    """The optional columns that the sheet lacks."""
    data: pa.Table
    """The layout's columns, `crsh_id`, `_row`, and `_fault`: why a row cannot be used, if so."""

    def give_up_data(self) -> pa.Table:
        """Return the rows and keep only their columns' types, so that their memory can be freed."""
        data, self.data = self.data, self.data.schema.empty_table()
        return data


def narrowest_integer(highest: int) -> np.dtype:
    """Return the smallest signed type that holds this number."""
    return np.min_scalar_type(-highest - 1)


def narrowed(data: pa.Table) -> pa.Table:
    """Return the table with its levels' codes and its units' and persons' numbers in few bytes."""
    for place, (name, kind) in enumerate(zip(data.column_names, data.schema.types, strict=True)):
        if pa.types.is_dictionary(kind):
            levels = max((len(chunk.dictionary) for chunk in data[name].chunks), default=0)
            kind = pa.dictionary(pa.from_numpy_dtype(narrowest_integer(levels)), kind.value_type)
        elif kind == pa.int64() and name != "crsh_id":
            kind = pa.from_numpy_dtype(narrowest_integer(pc.max(data[name]).as_py() or 0))
        data = data.set_column(place, name, data[name].cast(kind, safe=False))
    return data


def save_parts(parts: Sequence[Part], folder: Path) -> None:
    """Store one file's ingested parts, for the merge."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, part in enumerate(parts):
        about = {field.name: getattr(part, field.name) for field in fields(part)[:-1]}
        data = part.data.replace_schema_metadata({"part": json.dumps(about)})
        with pa.ipc.new_file(folder / f"{number:04}.arrow", data.schema) as file:
            file.write_table(data)


def load_parts(folder: Path) -> list[Part]:
    """Map the parts that `save_parts` stored into memory."""
    tables = [
        pa.ipc.open_file(pa.memory_map(str(path))).read_all()
        for path in sorted(folder.glob("*.arrow"))
    ]
    return [
        Part(**json.loads(data.schema.metadata[b"part"]), data=data.replace_schema_metadata())
        for data in tables
    ]

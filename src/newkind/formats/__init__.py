"""Users' files: read examples, stream the rows of a table, and write both back."""

from newkind.formats.bots import RASA_FALLBACK
from newkind.formats.examples import Examples, read
from newkind.formats.replacing import replacing
from newkind.formats.rows import NONE_LABEL
from newkind.formats.table import Batch, Location, Names, Table, column_names, open_table
from newkind.formats.writing import (
    Writer,
    holds_lists,
    holds_pictures,
    none_label,
    spread,
    write_examples,
    write_pictures,
    write_table,
)

__all__ = [
    "NONE_LABEL",
    "RASA_FALLBACK",
    "Batch",
    "Examples",
    "Location",
    "Names",
    "Table",
    "Writer",
    "column_names",
    "holds_lists",
    "holds_pictures",
    "none_label",
    "open_table",
    "read",
    "replacing",
    "spread",
    "write_examples",
    "write_pictures",
    "write_table",
]

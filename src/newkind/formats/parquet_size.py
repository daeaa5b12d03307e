"""A program that fails if a Parquet file unpacks to too much: FILE MOST_BYTES ROWS_A_BATCH.

Parquet's footer may lie, and an honest one leaves out what dictionaries and runs repeat, so only
decoding tells. Arrow cannot be interrupted or given a budget, but a process can be ended.
"""

import os
import sys
import threading
import time
from typing import Any

TOO_LARGE = 3  # exit status
BYTES_A_CELL = 16  # even a null takes room in Python


def main(path: str, most: int, rows_a_batch: int) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    size = 0

    def watch() -> None:
        while pa.total_allocated_bytes() <= most:
            time.sleep(0.002)
        os._exit(TOO_LARGE)

    threading.Thread(target=watch, daemon=True).start()
    file = pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False)
    for batch in file.iter_batches(rows_a_batch, use_threads=False):
        size += BYTES_A_CELL * len(batch) + sum(map(_size, batch.columns))
        if size > most:
            os._exit(TOO_LARGE)


def _size(cells: Any) -> int:
    import pyarrow as pa

    if isinstance(cells, pa.ExtensionArray):
        return _size(cells.storage)
    if isinstance(cells, pa.DictionaryArray):
        return _size(cells.dictionary_decode())
    own = BYTES_A_CELL * len(cells)
    if isinstance(cells, pa.StructArray):
        return own + sum(map(_size, cells.flatten()))
    if pa.types.is_nested(cells.type):
        return own + _size(cells.values)
    if cells.type in (pa.string_view(), pa.binary_view()):  # many views may show the same bytes
        return _size(cells.cast(pa.large_binary()))
    return own + int(cells.nbytes)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))

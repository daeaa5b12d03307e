"""The parameters of a long list."""

from typing import Annotated

from fastapi import Query

Limit = Annotated[int, Query(ge=0, le=1000)]
Offset = Annotated[int, Query(ge=0, lt=2**53)]

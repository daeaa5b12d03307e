"""Small copies of the pictures that a model keeps."""

from typing import Annotated, Literal

from fastapi import APIRouter, Path, Response

from newkind.server.service import Served

router = APIRouter(prefix="/v1", tags=["Pictures"])


class Jpeg(Response):
    media_type = "image/jpeg"


@router.get("/thumbnails/{among}/{number}", response_class=Jpeg)
def thumbnail(
    among: Literal["examples", "pool"],
    number: Annotated[int, Path(ge=0, lt=2**53)],
    service: Served,
) -> Jpeg:
    """An example or a pooled item, by its number, as a small JPEG."""
    return Jpeg(service.model.thumbnail(number, pooled=among == "pool"))

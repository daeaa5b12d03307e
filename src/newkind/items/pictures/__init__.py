"""Pictures as items. Pillow is imported only when one is read."""

from newkind.items.pictures.picture import (
    Form,
    Picture,
    PictureFile,
    given_back,
    is_picture,
)

__all__ = ["Form", "Picture", "PictureFile", "given_back", "is_picture"]

"""Reads back the files of a sprite job, for the dialog's figures and its preview."""

import base64
from collections.abc import Mapping
from typing import Any

from sprue.core.tree import suffix
from sprue.rendering.sheets.document import Document

Files = Mapping[str, bytes]


def figures(files: Files, sheet: str) -> dict[str, Any]:
    """Return the frames, the sizes of the pages and the bytes of one animation. `sheet` is its main JSON."""
    documents, own = _documents(files, sheet), _pages(files, sheet)
    names = [*documents, *(image for each in documents.values() for image in each.meta.sprue.images)]
    return {
        "sheet": sheet,
        "animation": documents[sheet].meta.sprue.animation,
        "frames": sum(len(page.frames) for page in own.values()),
        "pages": [page.meta.size for page in own.values()],
        "bytes": sum(len(files[name]) for name in names),
    }


def reel(files: Files, sheet: str) -> dict[str, Any]:
    """Return the JSON and the images from which the page plays one animation, as an engine would."""
    documents = _documents(files, sheet)
    images = (
        name
        for each in documents.values()
        for name in (each.meta.image, each.meta.sprue.normal_image)
        if name
    )
    return {
        "sheet": sheet,
        "about": documents[sheet].meta.sprue,
        "documents": [*documents.values()],
        "images": {name: data_url(name, files[name]) for name in images},
    }


def data_url(name: str, data: bytes) -> str:
    """Return an image file as an address that a page can show."""
    return f"data:image/{suffix(name)[1:]};base64,{base64.b64encode(data).decode()}"


def _documents(files: Files, sheet: str) -> dict[str, Document]:
    """Return every page of an animation's shadow, and then of each of its parts, by file name."""
    about = Document.decode(files[sheet], sheet).meta.sprue
    firsts = [name for name in (about.shadow_sheet, *about.parts, sheet) if name]
    return {name: page for first in dict.fromkeys(firsts) for name, page in _pages(files, first).items()}


def _pages(files: Files, first: str) -> dict[str, Document]:
    names = Document.decode(files[first], first).meta.sprue.pages or [first]
    return {name: Document.decode(files[name], name) for name in names}

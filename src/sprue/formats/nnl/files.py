"""Reads visibility animations from a file of either kind, and writes them into an asset container.

The first u32 tells the kinds apart. In an asset container it is a count of at most 255. In a visibility file
it is at least 65,536, since its low half is 0 and its high half counts the animations.
"""

import logging

from sprue.core.damage import MalformedError
from sprue.core.errors import SprueError
from sprue.core.printable import printable
from sprue.formats.nnl.archives import archive_kind
from sprue.formats.nnl.asset import ASSET_3D, VISIBILITY_ENTRY, is_asset, read_container
from sprue.formats.nnl.table import resembles_table, with_entry
from sprue.formats.nnl.visibility import AnimationContainer, encode, is_of_type, parse


def is_enclosing(data: bytes) -> bool:
    """Return whether bytes are an asset container, even a damaged one, or an archive of such containers."""
    if not isinstance(data, bytes | bytearray | memoryview) or is_of_type(data):
        return False
    return resembles_table(data) or is_asset(data) or bool(archive_kind(data))


def decode(data: bytes, name: str = "the data") -> AnimationContainer:
    """Return the animations in a visibility file's bytes, or in those of a whole asset container.

    Raises:
        SprueError: If the bytes are damaged or hold no visibility animations. It calls the file `name`.
    """
    if is_enclosing(data):
        return read_container(data, name).visibility()
    try:
        return parse(data, name)
    except MalformedError as error:
        raise SprueError(f"{name} is not an NNL visibility file: {error.message}") from None


def encode_into(container: AnimationContainer, asset: bytes, name: str = "the data") -> bytes:
    """Return an asset container's bytes with these visibility animations, and its other entries unchanged.

    A warning is logged if the animations do not match the asset's skeletal ones in number or in time.

    Args:
        container: The animations, as `encode` takes them.
        asset: The bytes of the asset container. It need not have visibility animations yet.
        name: What messages call the asset container.

    Raises:
        SprueError: If `asset` is damaged or no 3D asset, or has other data where the animations belong.
    """
    content = encode(container)
    if is_of_type(asset):
        hint = "`sprue vis encode -o` replaces such a file"
        raise SprueError(f"{name} is a visibility file, not an asset container", hint)
    if not is_enclosing(asset):
        raise SprueError(f"{name} is not an NNL asset container: it has no table of entries at byte 0")
    target = read_container(asset, name)
    if target.entry(VISIBILITY_ENTRY) or target.category is not ASSET_3D:
        target.visibility()  # refuses anything but visibility animations, so that nothing else is lost
    for mismatch in target.mismatches(container):
        logging.getLogger("sprue").warning("%s: %s", printable(name), mismatch)
    return with_entry(target.data, VISIBILITY_ENTRY, content)

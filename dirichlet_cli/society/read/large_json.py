"""Cutting the types out of a large JSON document, without parsing them."""

import msgspec
import numpy as np


class _Society(msgspec.Struct):
    types: list[msgspec.Raw] = []


_DECODER = msgspec.json.Decoder(_Society)


def cut_types(data: bytearray) -> tuple[str, list[msgspec.Raw]] | None:
    """The document with an empty list of types, and the types. None unless the text is one valid society."""
    try:
        types = _DECODER.decode(data).types
    except (msgspec.MsgspecError, RecursionError):
        return None
    if not types:
        return data.decode(), types
    # Each type is a view of `data`, so its address tells where it stands.
    origin, first, last = (
        np.frombuffer(view, np.uint8).__array_interface__["data"][0] for view in (data, types[0], types[-1])
    )
    return (data[: first - origin] + data[last - origin + len(types[-1]) :]).decode(), types

"""JSON with arrays in it, as an .npz archive. Nothing is pickled."""

import io
import json
from pathlib import Path
from typing import Any

import numpy as np

_MARK = "$array"


def pack(tree: Any) -> bytes:
    """Encode dicts, lists, numbers, text and arrays."""
    arrays: dict[str, Any] = {}

    def set_aside(value: np.ndarray | np.generic) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        name = str(len(arrays))
        arrays[name] = value
        return {_MARK: name}

    outline = json.dumps(tree, default=set_aside).encode()
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, json=np.frombuffer(outline, np.uint8), **arrays)
    return buffer.getvalue()


def unpack(source: bytes | Path, arrays: bool = True) -> Any:
    """Decode what `pack` made. With `arrays=False` they are left unread, as None."""
    with (
        io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file,
        np.lib.npyio.NpzFile(file, allow_pickle=False) as archive,
    ):

        def put_back(node: dict[str, Any]) -> Any:
            if _MARK not in node:
                return node
            return archive[node[_MARK]] if arrays else None

        return json.loads(archive["json"].tobytes(), object_hook=put_back)

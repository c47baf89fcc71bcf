"""Turn a file's bytes into text."""

import io
from collections.abc import Iterator

from gwdc_core.errors import UserError


def decoded(content: bytes, encoding: str) -> str:
    """The text, without a byte-order mark."""
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except LookupError as error:
        raise UserError(f"encoding {encoding!r} is unknown. Try utf-8 or cp1252.") from error
    except UnicodeError as error:
        raise UserError(
            f"It is not {encoding} text. Save it as UTF-8 (in Excel: CSV UTF-8), or set encoding, "
            "for example to cp1252 or utf-16."
        ) from error


def content_lines(text: str, comments: tuple[str, ...]) -> Iterator[tuple[int, str]]:
    """Each line that is neither empty nor a comment, with its number from 1."""
    for number, line in enumerate(io.StringIO(text, newline=None), start=1):
        line = line.strip()
        if line and not line.startswith(comments):
            yield number, line

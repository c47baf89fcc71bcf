"""The .ts format. aeon's reader lower-cases labels and trusts headers that the rows contradict."""

import re
from contextlib import suppress

import numpy as np

from gwdc_core.data.limits import LIMITS
from gwdc_core.data.part import Part, side_by_side
from gwdc_core.data.text import content_lines
from gwdc_core.errors import UserError

_STAMPED_VALUE = re.compile(r"\([^()]*,([^(),]*)\)")


def read_ts(text: str) -> Part:
    """Lengths and channels come from the rows; the header only says whether there are labels."""
    lines = content_lines(text, ("#", "%"))
    header: dict[str, list[str]] = {}
    for _, line in lines:
        tag, *words = line.lower().split()
        if tag == "@data":
            break
        header[tag] = words
    else:
        raise UserError("It has no @data line, so it is not a .ts file.")
    says = {tag: words[0] == "true" for tag, words in header.items() if words}
    has_target = says.get("@targetlabel", False)
    has_labels = says.get("@classlabel", False)

    series, labels = [], []
    for number, line in lines:
        if line.startswith("("):
            line = _STAMPED_VALUE.sub(r"\1", line)
        fields = line.split(":")
        # With no word from the header, a last field of one value can only be a label.
        if has_labels or has_target or (len(fields) > 1 and "," not in fields[-1]):
            if len(fields) == 1 or ("," in fields[-1] and not _declared(fields[-1], header)):
                raise UserError(f"Line {number} has no label at its end. Is the file cut short?")
            labels.append(fields.pop().strip())
        series.append(side_by_side([numbers(field.split(","), number) for field in fields]))
        LIMITS.check("series", len(series))
    if 0 < len(labels) < len(series):
        raise UserError("Only some of its lines end in a label.")

    part = Part(series, labels if labels and not has_target else None)
    if has_target:
        part.notes.append("The file's regression targets are not classes, so they are not used.")
    stated = header.get("@serieslength", [])[:1]
    if stated and says.get("@equallength") and any([str(s.shape[1])] != stated for s in series):
        part.notes.append("The header's series length disagrees with the rows; the rows count.")
    return part


def _declared(label: str, header: dict[str, list[str]]) -> bool:
    return label.strip().lower() in header.get("@classlabel", [])


def numbers(cells: list[str], line: int) -> np.ndarray:
    """The values on a line of a .ts or .arff file, where "?" is a gap."""
    with suppress(ValueError):
        return np.array(cells, dtype=np.float64)
    values = np.empty(len(cells))
    for i, cell in enumerate(cells):
        try:
            values[i] = float(cell)
        except ValueError:
            if cell.strip() not in ("?", ""):
                raise UserError(
                    f"Line {line}, value {i + 1}: {cell.strip()[:40]!r} is not a number."
                ) from None
            values[i] = np.nan
    return values

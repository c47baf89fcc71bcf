"""Plain and relational ARFF. SciPy's reader fails on some of the archive's files."""

import re
from collections.abc import Iterator

from gwdc_core.data.dataset import listed
from gwdc_core.data.limits import LIMITS
from gwdc_core.data.part import Part, side_by_side
from gwdc_core.data.text import content_lines
from gwdc_core.data.ts import numbers
from gwdc_core.data.vocabulary import role_of
from gwdc_core.errors import UserError

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s++({_QUOTED}|[^\s{{]++)\s*+(\{{|\w+)", re.IGNORECASE)
_CELL = re.compile(rf"(?:^|,)\s*+({_QUOTED}|[^,]*+)")


def read_arff(text: str) -> Part:
    """Numeric attributes are the points, or one relational attribute holds a row per channel."""
    lines = content_lines(text, ("%",))
    names, kinds = _attributes(lines)
    roles = [role_of(name) for name in names]
    words = [i for i, kind in enumerate(kinds) if kind in ("{", "string")]
    id_at = roles.index("id") if "id" in roles else None
    candidates = [i for i, role in enumerate(roles) if role == "label"] or words
    label_at = next((i for i in reversed(candidates) if i != id_at), None)
    points = [
        i
        for i, kind in enumerate(kinds)
        if kind in ("numeric", "real", "integer") and i not in (id_at, label_at)
    ]
    nested = kinds.index("relational") if "relational" in kinds else None
    if nested is None and not points:
        raise UserError("It declares no numeric attribute.")

    series, labels, ids = [], [], []
    for number, line in lines:
        if line.startswith("{"):
            raise UserError(f"Line {number} is sparse ARFF, which is not read. Save it in full.")
        cells = _CELL.findall(line) if "'" in line or '"' in line else line.split(",")
        if len(cells) != len(names):
            raise UserError(
                f"Line {number} has {len(cells):,} values, but {len(names):,} attributes are "
                "declared. Is the file cut short?"
            )
        if nested is None:
            rows = [[cells[i] for i in points]]
        else:
            rows = [row.split(",") for row in _unquoted(cells[nested], False).split("\\n")]
        series.append(side_by_side([numbers(row, number) for row in rows]))
        LIMITS.check("series", len(series))
        if label_at is not None:
            labels.append("" if cells[label_at].strip() == "?" else _unquoted(cells[label_at]))
        if id_at is not None:
            ids.append(_unquoted(cells[id_at]))

    used = {id_at, label_at, *(points if nested is None else [nested])}
    unused = [name for i, name in enumerate(names) if i not in used]
    notes = [f"Attributes left out: {listed(unused)}."] if unused else []
    return Part(series, labels or None, ids or None, notes)


def _attributes(lines: Iterator[tuple[int, str]]) -> tuple[list[str], list[str]]:
    """The names and kinds of the top-level attributes; the kind of a nominal one is "{"."""
    names: list[str] = []
    kinds: list[str] = []
    inside = False
    for number, line in lines:
        tag = line.split()[0].lower()
        if tag == "@data":
            return names, kinds
        if tag == "@end":
            inside = False
        elif tag == "@attribute" and not inside:
            match = _ATTRIBUTE.match(line)
            if not match:
                raise UserError(f"Line {number} declares an attribute without a name or a type.")
            names.append(_unquoted(match[1]))
            kinds.append(match[2].lower())
            inside = kinds[-1] == "relational"
    raise UserError("It has no @data line, so it is not an ARFF file.")


def _unquoted(cell: str, unescape: bool = True) -> str:
    cell = cell.strip()
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    return re.sub(r"\\(.)", r"\1", cell[1:-1]) if unescape else cell[1:-1]

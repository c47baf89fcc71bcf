"""Tables of series."""

import io

import numpy as np

from gwdc_core.data.files import File
from gwdc_core.data.options import ReadOptions
from gwdc_core.data.part import Part
from gwdc_core.data.text import decoded


def read_table(file: File, options: ReadOptions) -> Part:
    rows = [line.replace(",", " ").split() for line in io.StringIO(decoded(file.read(), "utf-8"))]
    rows = [row for row in rows if row]
    return Part([np.array([row[1:]], dtype=float) for row in rows], [row[0] for row in rows])

"""How much data one load may bring in."""

from dataclasses import dataclass

from gwdc_core.errors import UserError


@dataclass(frozen=True)
class Limits:
    """Upper bounds. A recording that is cut into windows is bound by `values`, not `length`."""

    bytes: int = 2_000_000_000
    unpacked_bytes: int = 4_000_000_000
    series: int = 1_000_000
    length: int = 1_000_000
    channels: int = 5_000
    values: int = 500_000_000
    sheet_cells: int = 50_000_000
    name_length: int = 1_000

    def check(self, what: str, count: int) -> None:
        """Refuse a count above the limit called `what`."""
        limit = getattr(self, what)
        if count > limit:
            noun, remedy = _WORDS[what]
            raise UserError(f"Too large: {count:,} {noun} is over the limit of {limit:,}. {remedy}")

    def check_shape(self, series: int, channels: int, length: int) -> None:
        """Refuse an array before it is allocated."""
        self.check("series", series)
        self.check("channels", channels)
        self.check("length", length)
        self.check("values", series * channels * length)


_WORDS = {
    "bytes": ("bytes", "Load a part of the data."),
    "unpacked_bytes": ("bytes when unpacked", "Load a part of the data."),
    "series": ("series", "Load a sample of them."),
    "length": ("points in a series", "Set window to cut it into pieces."),
    "channels": ("channels", "Keep only the channels that matter."),
    "values": ("values", "Load a part of the data, or use a longer stride."),
    "sheet_cells": ("cells in a sheet", "Delete stray cells far from the table, or save as CSV."),
    "name_length": ("characters in a label or id", "Check label_column and id_column."),
}

LIMITS = Limits()

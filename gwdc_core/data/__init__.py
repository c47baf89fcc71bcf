"""Series from archives, files and memory.

The public names load on first use, so that reading the options needs no NumPy or pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gwdc_core.data.limits import LIMITS
from gwdc_core.data.options import ReadOptions

if TYPE_CHECKING:
    from gwdc_core.data.dataset import Dataset, Reading
    from gwdc_core.data.generated import DEFAULT_DATA
    from gwdc_core.data.listing import CatalogueEntry, catalogue
    from gwdc_core.data.loading import load, load_bytes, load_named

__all__ = [
    "DEFAULT_DATA",
    "LIMITS",
    "CatalogueEntry",
    "Dataset",
    "ReadOptions",
    "Reading",
    "catalogue",
    "load",
    "load_bytes",
    "load_named",
]

_MODULES = {
    "Dataset": "dataset",
    "Reading": "dataset",
    "DEFAULT_DATA": "generated",
    "CatalogueEntry": "listing",
    "catalogue": "listing",
    "load": "loading",
    "load_bytes": "loading",
    "load_named": "loading",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'gwdc_core.data' has no attribute {name!r}")
    return getattr(import_module(f"gwdc_core.data.{_MODULES[name]}"), name)

"""See time series as images, and cluster them.

The public names load on first use, so that `gwdc --help` and data loading need no torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gwdc_core.data import Dataset, load
    from gwdc_core.errors import UserError
    from gwdc_core.imaging.transform import to_images
    from gwdc_core.imaging.wavelet import enhance
    from gwdc_core.methods.dc import DC
    from gwdc_core.methods.detsec import DeTSEC
    from gwdc_core.methods.fusion import GWFusion

__all__ = ["DC", "Dataset", "DeTSEC", "GWFusion", "UserError", "enhance", "load", "to_images"]

_MODULES = {
    "Dataset": "data",
    "load": "data",
    "UserError": "errors",
    "enhance": "imaging.wavelet",
    "to_images": "imaging.transform",
    "DC": "methods.dc",
    "DeTSEC": "methods.detsec",
    "GWFusion": "methods.fusion",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'gwdc_core' has no attribute {name!r}")
    return getattr(import_module(f"gwdc_core.{_MODULES[name]}"), name)

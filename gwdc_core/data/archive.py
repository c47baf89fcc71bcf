"""The archive's names, and where a set of that name may already lie on this machine."""

import os
import pickletools
import runpy
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from gwdc_core.home import home


def _package_folder(package: str) -> Path:
    """Found without importing the package, which takes seconds."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"No module named {package!r}")
    return Path(spec.origin).parent


@cache
def _aeon_tables() -> dict[str, Any]:
    return runpy.run_path(str(_package_folder("aeon") / "datasets" / "tsc_datasets.py"))


def zenodo_records() -> dict[str, int]:
    """The Zenodo record of every set that aeon knows, UCR and UEA among them."""
    return dict(_aeon_tables()["tsc_zenodo"])


@cache
def archive_sets() -> dict[str, dict[str, Any]]:
    """By name: `collection`, and pyts's sizes where it has them."""
    sets = {}
    for collection, listed in (("UCR", "univariate"), ("UEA", "multivariate")):
        sizes = {name.casefold(): row for name, row in _pyts_table(collection).items()}
        for name in _aeon_tables()[listed]:
            sets[name] = {"collection": collection, **sizes.get(name.casefold(), {})}
    return sets


def _pyts_table(collection: str) -> dict[str, dict[str, Any]]:
    """pyts stores {name: {key: value}} as a pickle. Its constants are listed here, never run."""
    path = _package_folder("pyts") / "datasets" / "info" / f"{collection.lower()}.pickle"
    if not path.exists():
        return {}
    table: dict[str, dict[str, Any]] = {}
    memo: dict[Any, Any] = {}
    stack: list[Any] = []
    for operation, argument, _ in pickletools.genops(path.read_bytes()):
        if operation.name.endswith("PUT"):
            memo[argument] = stack[-1] if stack else None
        elif operation.name.endswith("GET"):
            stack.append(memo[argument])
        elif operation.name.startswith(("BININT", "BINUNICODE")):
            stack.append(argument)
        elif operation.name == "SETITEMS" and stack:
            table[stack[0]] = dict(zip(stack[1::2], stack[2::2], strict=False))
            stack.clear()
    return table


def downloads_folder() -> Path:
    return home() / "downloads"


def local_sets() -> dict[str, Path]:
    """`Name/` and `Name.zip` in the folders of GWDC_DATA; the first folder wins."""
    folders = filter(None, os.environ.get("GWDC_DATA", "").split(os.pathsep))
    found: dict[str, Path] = {}
    for folder in folders:
        found = {**_sets_in(Path(folder).expanduser()), **found}
    return found


def downloaded_sets() -> dict[str, Path]:
    return _sets_in(downloads_folder())


@cache
def bundled_sets() -> dict[str, Path]:
    """The archive sets that ship inside pyts and aeon."""
    pyts = _package_folder("pyts") / "datasets" / "cached_datasets"
    found: dict[str, Path] = {}
    for folder in (pyts / "UCR", pyts / "UEA", _package_folder("aeon") / "datasets" / "data"):
        found |= _sets_in(folder)
    return {name: path for name, path in found.items() if name in archive_sets()}


def _sets_in(folder: Path) -> dict[str, Path]:
    try:
        paths = [path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "_"))]
        zips = {path.stem: path for path in paths if path.suffix.lower() == ".zip"}
        return zips | {path.name: path for path in paths if path.is_dir()}
    except OSError:
        return {}

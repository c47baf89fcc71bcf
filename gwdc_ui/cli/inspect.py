"""`gwdc inspect`."""

import json
import sys
from argparse import Namespace

from tqdm import tqdm

from gwdc_core.data import Dataset, ReadOptions, load
from gwdc_core.settings import pick

_MOST_CLASSES = 60


def load_source(arguments: Namespace) -> Dataset:
    """The data that the command names, with a progress bar if it has to be downloaded."""
    sources = arguments.source
    with tqdm(desc="Downloading", unit="B", unit_scale=True, delay=0.2, file=sys.stderr) as bar:

        def progress(done: int, total: int | None) -> None:
            bar.total = total
            bar.update(done - bar.n)

        options = pick(ReadOptions, vars(arguments))
        return load(sources if len(sources) > 1 else sources[0], progress=progress, **options)


def printable(text: str) -> str:
    """A file's text with no control character left for the terminal to obey."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def run(arguments: Namespace) -> None:
    """Print what was understood."""
    data = load_source(arguments)
    if arguments.json:
        facts = {
            "n_series": data.n_series,
            "n_channels": data.n_channels,
            "min_length": int(data.lengths.min()),
            "max_length": int(data.lengths.max()),
            "classes": data.classes,
            "notes": data.notes,
        }
        print(json.dumps(facts))
        return
    classes = [f"  {label}: {count:,}" for label, count in (data.classes or {}).items()]
    if len(classes) > _MOST_CLASSES:
        classes[_MOST_CLASSES:] = [f"  and {len(classes) - _MOST_CLASSES:,} more"]
    for line in (f"{data.name}: {data.summary()}", *classes, *data.notes):
        print(printable(line))

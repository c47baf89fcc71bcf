"""UMAP layouts, made in a process of their own so that compiling never holds up anything else."""

import threading
from collections.abc import Hashable
from dataclasses import asdict, astuple
from typing import TYPE_CHECKING, Any

import numpy as np
from cachetools import LRUCache

from gwdc_core.errors import UserError
from gwdc_core.runs.channel import Worker

if TYPE_CHECKING:
    from gwdc_core.methods.base import Clusterer
    from gwdc_core.projection import ProjectionSettings

_MOST_WAITING = 64


class Layouts:
    """Hands out finished layouts, and queues the ones that are missing."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: dict[Hashable, dict[str, Any]] = {}
        self._finished: LRUCache[Hashable, np.ndarray | None] = LRUCache(256)
        self._closed = False
        self.worker = Worker("umap")
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def get(
        self, run_key: Hashable, model: "Clusterer", settings: "ProjectionSettings"
    ) -> np.ndarray | None:
        """The layout (n, 2), or None for now. Ask again later; this never waits."""
        key = (run_key, astuple(settings))
        with self._changed:
            if key in self._finished:
                if self._finished[key] is None:
                    raise UserError("UMAP failed with these settings. Try another seed.")
                return self._finished[key]
            if len(self._waiting) < _MOST_WAITING:
                arrays = [model.embedding_, model.anchors_, model.neighbours_]
                self._waiting.setdefault(key, {"arrays": arrays, "settings": asdict(settings)})
                self._changed.notify()
        return None

    def close(self) -> None:
        """End the worker."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        self.worker.kill()
        self._thread.join()

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._waiting)
                if self._closed:
                    return
                key, task = next(iter(self._waiting.items()))
                if not self.worker.alive:
                    self.worker = Worker("umap")
            self.worker.send(task)
            try:
                layout = self.worker.receive().get("result")
            except EOFError:
                self.worker.kill()
                layout = None
            with self._changed:
                usable = layout is not None and np.isfinite(layout).all()
                self._finished[key] = layout if usable else None
                del self._waiting[key]

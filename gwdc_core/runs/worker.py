"""The worker process: trains, or lays out UMAPs, one task at a time."""

import os
import queue
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np

from gwdc_core.data.generated import shapes
from gwdc_core.errors import UserError
from gwdc_core.methods.progress import Progress
from gwdc_core.projection import ProjectionSettings, umap_layout
from gwdc_core.runs.channel import receive, send
from gwdc_core.runs.codec import pack
from gwdc_core.runs.execute import execute
from gwdc_core.runs.run import History, Request, data_from_tree, run_to_tree

_REPORT_SECONDS = 0.15
Message = dict[str, Any]

_tasks: queue.Queue[Message] = queue.Queue()
_stop = threading.Event()


def _listen() -> None:
    try:
        while True:
            message = receive(sys.stdin.buffer)
            if "stop" in message:
                _stop.set()
            else:
                _stop.clear()
                _tasks.put(message)
    finally:
        os._exit(0)  # the server has gone, and nobody is left to take a result


def _train(task: Message, reply: Callable[[Message], None]) -> Message:
    last_time, last_stage, frames_sent = 0.0, "", 0

    def watcher(progress: Progress, history: History) -> bool:
        nonlocal last_time, last_stage, frames_sent
        fresh = history.frames[frames_sent:]
        if fresh or progress.stage != last_stage or time.monotonic() > last_time + _REPORT_SECONDS:
            news = {"losses": history.losses, "frames": [asdict(frame) for frame in fresh]}
            reply({"stage": progress.stage, "fraction": progress.fraction} | news)
            last_time, last_stage = time.monotonic(), progress.stage
            frames_sent += len(fresh)
        return _stop.is_set()

    run = execute(Request(**task["request"]), data_from_tree(task["data"]), watcher, frames=True)
    return {"result": np.frombuffer(pack(run_to_tree(run)), np.uint8)}


def _lay_out(task: Message, reply: Callable[[Message], None]) -> Message:
    return {"result": umap_layout(*task["arrays"], ProjectionSettings(**task["settings"]))}


def _warm_up(role: str) -> None:
    """Import and compile on a toy set, for as long as no real task is waiting."""
    data = shapes(n=24, length=32)
    quick = [("kmeans", {})] if role == "umap" else [("fusion", {"effort": "fast"})]
    networks = [] if role == "umap" else [("fusion", {"steps": 1})]
    for method, values in quick + networks:
        if not _tasks.empty():
            return
        model = execute(Request.of(method, values, data), data).model
    if role == "umap":
        umap_layout(model.embedding_, model.anchors_, model.neighbours_, ProjectionSettings())


def main(role: str) -> None:
    """Serve tasks from standard input until it closes."""
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must stay out of the pipe
    # Pages come before training, and training before UMAP's compilation.
    if sys.platform != "win32":
        os.nice(15 if role == "umap" else 5)
    threading.Thread(target=_listen, daemon=True).start()
    _warm_up(role)
    while True:
        task = _tasks.get()
        try:
            answer = {"train": _train, "umap": _lay_out}[role](task, lambda m: send(pipe, m))
        except UserError as error:
            answer = {"error": str(error)}
        except (MemoryError, RuntimeError) as error:
            # torch reports a failed allocation as a RuntimeError; any other one is a bug.
            if isinstance(error, RuntimeError) and "memory" not in str(error):
                raise
            answer = {"error": "There was not enough memory. Try a smaller image or batch size."}
        send(pipe, answer)


if __name__ == "__main__":
    main(sys.argv[1])

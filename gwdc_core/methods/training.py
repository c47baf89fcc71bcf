"""The training loop and the other torch plumbing that the networks share."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import torch
from torch import Tensor, nn

from gwdc_core.errors import UserError
from gwdc_core.methods.options import NetworkSettings
from gwdc_core.methods.progress import Reporter, Snapshot
from gwdc_core.methods.threads import cores

EFFORTS = {"fast": 0.3, "balanced": 1.0, "best": 3.0}
"""Factors on a preset's number of steps."""
_MAX_THREADS = 4
_random_state = threading.RLock()  # torch has one for the whole process


@dataclass(frozen=True)
class Stage:
    """One stage of training, and the part of the progress bar that it fills."""

    name: str
    steps: int
    batch_size: int
    learning_rate: float
    anneal: bool = True
    betas: tuple[float, float] = (0.9, 0.999)
    span: tuple[float, float] = (0.0, 0.95)

    def adjusted(self, settings: NetworkSettings, steps: int | None) -> "Stage":
        """This stage at the chosen effort, with whatever the user has fixed."""
        return replace(
            self,
            steps=round(self.steps * EFFORTS[settings.effort]) if steps is None else steps,
            batch_size=settings.batch_size or self.batch_size,
            learning_rate=settings.learning_rate or self.learning_rate,
        )

    def rate_at(self, step: int) -> float:
        """A short linear warm-up and a cosine decay, or a constant rate."""
        done = (step + 1) / (self.steps + 1)
        shape = min(done / 0.1, 1) * (1 + math.cos(math.pi * done)) / 2 if self.anneal else 1
        return self.learning_rate * shape


def in_sequence(first: Stage, second: Stage) -> tuple[Stage, Stage]:
    """Share the progress bar between two stages by their steps."""
    middle = 0.95 * first.steps / (first.steps + second.steps)
    return replace(first, span=(0.0, middle)), replace(second, span=(middle, 0.95))


@cache
def _fault_of(device: str) -> str:
    """Why a tiny operation fails there, or "". torch offers cards that it has no code for."""
    try:
        torch.ones(2, device=device).mul(2).sum().item()
    except Exception as error:  # noqa: BLE001 (its class differs by build, driver and backend)
        return str(error).strip().partition("\n")[0] or type(error).__name__
    return ""


def pick_device(choice: str) -> torch.device:
    """The device that is named. "auto" is a CUDA card that works, or else the CPU.

    It is never MPS, whose batch norm fails on channels-last input in this version of torch.
    """
    if choice == "auto":
        choice = "cuda" if torch.cuda.is_available() and not _fault_of("cuda") else "cpu"
    if fault := _fault_of(choice):
        raise UserError(f"The device {choice} does not work here. Choose auto or cpu. ({fault})")
    return torch.device(choice)


@contextmanager
def few_threads() -> Iterator[None]:
    """Use at most half of the cores.

    Networks this small gain little from more, and torch's threads wait for each other after every
    operation: with all cores taken, one busy browser makes training many times slower.
    """
    before = torch.get_num_threads()
    try:
        with cores() as count:
            torch.set_num_threads(max(1, min(before, count // 2, _MAX_THREADS)))
            yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed torch, and give the caller's random state back afterwards."""
    cudnn = torch.backends.cudnn
    repeatable = cudnn.flags(enabled=cudnn.enabled, deterministic=True)
    # Asking for a card's state would start CUDA, which is slow and fails on an old driver.
    cards = [torch.cuda.current_device()] if torch.cuda.is_initialized() else []
    with (
        _random_state,
        torch.random.fork_rng(cards, device_type="cuda"),
        repeatable,
        few_threads(),
    ):
        torch.manual_seed(seed)
        yield


@contextmanager
def evaluating(network: nn.Module) -> Iterator[None]:
    """Run the network without gradients and without touching its running statistics."""
    was_training = network.training
    try:
        with torch.no_grad(), few_threads():
            network.eval()
            yield
    finally:
        network.train(was_training)


def shuffled_batches(n: int, size: int) -> Iterator[Tensor]:
    """Endless batches of positions. Each pass over the data is in a new order."""
    while True:
        yield from torch.randperm(n).tensor_split(max(1, min(round(n / size), n // 2)))


def train(
    stage: Stage,
    network: nn.Module,
    batches: Iterator[Tensor],
    losses_of: Callable[[int, Tensor], dict[str, Tensor]],
    report: Reporter,
    snapshot: Callable[[], Snapshot],
) -> None:
    """Minimise the sum of `losses_of(step, batch)` with Adam, until done or told to stop."""
    optimiser = torch.optim.Adam(network.parameters(), betas=stage.betas, fused=True)
    norms = [layer for layer in network.modules() if hasattr(layer, "running_mean")]
    start, end = stage.span
    for step in range(stage.steps):
        if report.stopped:
            return
        for norm in norms:  # statistics are right from the first step, in case it is the last
            norm.momentum = max(0.1, 1 / (step + 1))  # type: ignore[assignment]
        losses = losses_of(step, next(batches))
        values = {name: loss.item() for name, loss in losses.items()}
        if not math.isfinite(sum(values.values())):
            raise UserError(
                f"Training diverged: the loss was not a number at step {step + 1} of "
                f"{stage.name.lower()}. Lower the learning rate, or scale the series."
            )
        optimiser.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        optimiser.param_groups[0]["lr"] = stage.rate_at(step)
        optimiser.step()
        report(stage.name, start + (end - start) * (step + 1) / stage.steps, values, snapshot)


def weights_of(network: nn.Module) -> dict[str, np.ndarray]:
    """The network's weights, as entries for `state_`."""
    return {f"network.{k}": v.cpu().numpy().copy() for k, v in network.state_dict().items()}


def load_weights(network: nn.Module, state: dict[str, np.ndarray]) -> None:
    """Put back what `weights_of` took."""
    network.load_state_dict({k: torch.tensor(state[f"network.{k}"]) for k in network.state_dict()})

"""What a step of the Learn page is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gwdc_ui import pictures, state
from gwdc_ui.live import Board, Slider

HEIGHT = 250


@dataclass(frozen=True)
class Lesson:
    """A few sentences, a formula in LaTeX, and a figure that follows its sliders."""

    name: str
    title: str
    text: str
    formula: str
    sliders: Callable[[], list[Slider]]
    draw: Callable[[dict[str, Any]], Board]


def the_series() -> np.ndarray:
    """The one series that is taken through the steps."""
    return pictures.current_series([state.row()])[0]

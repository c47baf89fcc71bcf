"""Declare a setting once, as a dataclass field; widgets, flags, saved runs and docs read it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any

from gwdc_core.errors import UserError


@dataclass(frozen=True)
class Setting:
    """One value that a user may choose. An optional one may be left open, as None."""

    name: str
    type: type
    default: Any
    label: str
    help: str
    low: float | None = None
    high: float | None = None
    step: float | None = None
    choices: tuple[str, ...] = ()
    optional: bool = False

    @property
    def allowed(self) -> str:
        """The valid values, in words."""
        if self.choices:
            return "one of " + ", ".join(self.choices)
        noun = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
        span = "" if self.low is None else f" from {self.low} to {self.high}"
        return noun[self.type] + span

    def check(self, value: Any) -> Any:
        """Return the value as a plain Python object, or say what is wrong with it."""
        if value is None and self.optional:
            return None
        if not self._accepts(value):
            raise UserError(f"{self.name} must be {self.allowed}; got {value!r}.")
        return self.type(value)

    def parse(self, text: str) -> Any:
        """Read the value from a command line or a URL."""
        value: Any = text
        if self.type is bool:
            value = {"true": True, "false": False}.get(text.lower(), text)
        elif self.choices:
            value = text.lower()
        else:
            try:
                value = self.type(text)
            except ValueError:
                value = text
        return self.check(value)

    def _accepts(self, value: Any) -> bool:
        if self.type is bool:
            return value in (True, False)
        if self.type is str:
            return isinstance(value, str) and (not self.choices or value in self.choices)
        if isinstance(value, bool) or not isinstance(value, Integral if self.type is int else Real):
            return False
        low = -math.inf if self.low is None else self.low
        high = math.inf if self.high is None else self.high
        return bool(low <= value <= high)  # type: ignore[operator]


def setting(
    default: Any,
    label: str,
    help: str,
    *,
    low: float | None = None,
    high: float | None = None,
    step: float | None = None,
    choices: tuple[str, ...] = (),
    of: type | None = None,
) -> Any:
    """A dataclass field that carries its declaration. Naming its type with `of` allows None."""
    kind = of or type(default)
    declaration = Setting("", kind, default, label, help, low, high, step, choices, of is not None)
    return field(default=default, metadata={"setting": declaration})


def declared(owner: Any) -> dict[str, Setting]:
    """The settings of a dataclass or its instance, by name."""
    return {
        item.name: replace(item.metadata["setting"], name=item.name)
        for item in fields(owner)
        if "setting" in item.metadata
    }


def values_of(instance: Any) -> dict[str, Any]:
    """An instance's settings as plain values, each checked against its declaration."""
    return {name: s.check(getattr(instance, name)) for name, s in declared(instance).items()}


def pick(owner: Any, values: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the values that the dataclass declares, checked."""
    return {name: s.check(values[name]) for name, s in declared(owner).items() if name in values}


def flag_of(name: str) -> str:
    """A setting's command-line flag."""
    return {"random_state": "--seed"}.get(name, "--" + name.replace("_", "-"))

"""Decide whether the series run along the rows or down the columns."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from gwdc_core.data.options import ReadOptions
from gwdc_core.data.table.columns import Column, count_distinct
from gwdc_core.data.table.grid import Kind
from gwdc_core.data.table.plan import Plan
from gwdc_core.data.vocabulary import is_step, names_a_moment, stem_role
from gwdc_core.errors import UserError

_READINGS_PER_DAY = (24, 48, 96, 144, 288)


def detect_layout(plan: Plan, options: ReadOptions, archive_form: bool) -> str:
    """One of rows, columns, long and recording. An id or time found on the way joins the plan."""
    if archive_form and not plan.table.has_header and not plan.times and not plan.ids:
        return "rows"
    if not plan.times and find_unnamed_id_and_time(plan):
        return "long"
    if plan.times:
        return _with_time(plan, options)
    return _without_time(plan, options)


def _with_time(plan: Plan, options: ReadOptions) -> str:
    height = len(plan.table)
    names = plan.ids or [c for c in plan.spare if c.role == "id" or c.kind == Kind.TEXT]
    if options.time_column is None and _time_describes_rows(plan, names):
        return "rows"
    if plan.ids or (plan.seeks("id") and any(_groups_rows(c) for c in names)):
        return "long"
    if plan.seeks("id") and 2 * count_distinct(plan.times) <= height:
        return "long"
    return _columns_or_recording(plan, options)


def _time_describes_rows(plan: Plan, names: list[Column]) -> bool:
    """Whether each row is a whole series that merely has a date, as daily meter readings do."""
    titles = [column.title or column.name for column in plan.values]
    if len(titles) < 4 or not _mostly(titles, is_step) or _mostly(titles, stem_role):
        return False
    named = any(c.unique and (c.kind == Kind.TEXT or c.role == "id") for c in names)
    if named or _mostly(titles, names_a_moment):
        return True
    time = plan.times[0]
    if time.kind != Kind.DATE or len(plan.times) > 1:
        return False
    if len(titles) > 12 and _mostly(titles, _is_time_step):
        return True
    if ":" not in time.distinct[0] and len(titles) in _READINGS_PER_DAY:
        raise UserError(
            f"Each row has a date and {len(titles)} values, which may be one day's readings or one "
            f"reading from each of {len(titles)} sources. Set layout to 'rows' for the first, or "
            "to 'columns' (or 'long') for the second."
        )
    changes = int(np.count_nonzero(np.diff(plan.label.codes))) if plan.label else 0
    return time.unique and 10 * changes > len(plan.table)


def _is_time_step(title: str) -> bool:
    return bool(re.fullmatch(r"(?i)t_?[0-9]+", title))


def _groups_rows(column: Column) -> bool:
    """A repeated id, or text that changes only from one block of rows to the next."""
    count = len(column.distinct)
    if count < 2 or 2 * count > len(column.codes):
        return False
    return column.role == "id" or column.in_blocks


def _columns_or_recording(plan: Plan, options: ReadOptions) -> str:
    titles = [column.title for column in plan.values]
    if len(titles) == 1 or plan.label:
        return "recording"
    if _mostly(titles, lambda title: stem_role(title) == "channel"):
        return "recording"
    sources = _mostly(titles, lambda title: stem_role(title) == "id") or len(titles) > 12
    return "recording" if options.window and not sources else "columns"


def _without_time(plan: Plan, options: ReadOptions) -> str:
    height, width = len(plan.table), len(plan.values)
    titles = [column.title for column in plan.values]
    names = plan.ids or plan.spare_named("id")
    steps = _mostly(titles, is_step) and not _mostly(titles, stem_role)
    repeated = any(2 * len(column.distinct) <= height for column in names)
    if repeated and not steps and (plan.table.has_header or width == 1):
        return "long"
    if width == 1:
        return "recording"
    if steps and width <= 12 and any(10 * len(c.distinct) <= height for c in names):
        raise UserError(
            f"Ids repeat and there is no time column, so a row may be a series of {width} points "
            f"or one point with {width} channels. Set layout to 'rows' or 'long'."
        )
    if steps and width > 3:
        return "rows"

    described = plan.label or names or any(c.kind == Kind.TEXT for c in plan.spare)
    tall = height >= 200 and height > 20 * width and width <= 12
    if described:
        if tall and options.window and not names:
            return "recording"
        if tall and not any(c.unique for c in [*names, *plan.spare]) and not steps:
            raise _which_way(height, width)
        return "rows"
    if plan.table.has_header and not steps:
        return _columns_or_recording(plan, options)

    first = plan.values[0]
    if plan.seeks("time") and not plan.table.has_header and first.rises_evenly and height >= 5:
        if not first.counts_rows or (width <= 4 and height >= 20):
            find_unnamed_time(plan)
            return _columns_or_recording(plan, options)
        if height > width and len(plan.values[1].distinct) > height / 2:
            raise _which_way(height, width - 1)
    if tall and options.window:
        return "recording"
    if tall and width <= 6:
        raise _which_way(height, width)
    return "rows"


def _which_way(height: int, width: int) -> UserError:
    return UserError(
        f"The table may hold {height:,} series of {width} points, {width} series of {height:,} "
        f"points, or one recording with {width} channels. Set layout to 'rows', 'columns' or "
        "'recording'."
    )


def find_unnamed_time(plan: Plan) -> None:
    """Take for the time an index or first column that rises evenly, or a rising "... time"."""
    if not plan.seeks("time"):
        return
    values = plan.values if len(plan.values) > 1 else []
    leading = [*plan.spare_named("index"), *(c for c in values[:1] if not is_step(c.title))]
    found = [column for column in leading if column.rises_evenly]
    for column in values:
        named = "time" in column.title.lower() and column.values is not None
        if named and pd.Series(column.values).is_monotonic_increasing:
            found.append(column)
    if found:
        plan.times = [plan.take(found[0])]
        plan.table.notes.append(f"Column {found[0]} only rises, so it is read as the time.")


def find_unnamed_id_and_time(plan: Plan) -> bool:
    """Recognise long form by its shape: two leading columns that pair each id with each time."""
    leading = sorted([*plan.ids, *plan.spare, *plan.values[:3]], key=lambda column: column.at)
    leading = [column for column in leading if column.role != "index" or not column.unique]
    if len(leading) < 3 or not plan.seeks("time") or not (plan.ids or plan.seeks("id")):
        return False
    name, time = leading[:2]
    height = len(plan.table)
    if name.fractional or time.values is None or (plan.ids and name not in plan.ids):
        return False
    if is_step(time.title) or not np.isfinite(time.values).all():
        return False
    moments = np.unique(time.values)
    if len(name.distinct) < 2 or len(moments) < 3 or 1.5 * len(moments) > height:
        return False
    steps = np.diff(moments / 2)
    full = 2 * height >= len(name.distinct) * len(moments) or len(moments) > 20
    if not (full and np.allclose(steps, steps[0], rtol=0.1, atol=0)):
        return False
    if count_distinct([name, time]) < height:
        return False
    plan.ids = plan.ids or [plan.take(name)]
    plan.times = [plan.take(time)]
    return True


def _mostly(titles: list[str], test: Callable[[str], object]) -> bool:
    """Whether most titles pass. Forty, spread through a wide table, are enough to tell."""
    tried = titles[:: max(1, len(titles) // 40)]
    return 2 * sum(bool(test(title)) for title in tried) > len(tried)

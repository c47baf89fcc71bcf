"""Find the columns that say which series, channel and time a row belongs to."""

import numpy as np

from gwdc_core.data.table.columns import Column, combined, count_distinct
from gwdc_core.data.table.grid import Kind
from gwdc_core.data.table.layout import find_unnamed_id_and_time, find_unnamed_time
from gwdc_core.data.table.plan import Plan
from gwdc_core.errors import UserError


def settle_keys(plan: Plan, layout: str) -> None:
    """Complete the plan for a layout in which time runs down the rows."""
    if layout == "long":
        if not plan.times:
            find_unnamed_id_and_time(plan)
        _find_ids(plan)
        _find_time_within_series(plan)
        _find_label(plan)
    else:
        plan.ids = []
        find_unnamed_time(plan)
        if layout == "columns":
            plan.label = None
        elif plan.seeks("label"):
            words = [c for c in plan.spare_named(None) if 1 < len(c.distinct) <= len(c.codes) / 10]
            plan.label = next((plan.take(c) for c in words if c.kind == Kind.TEXT), None)
    # A weekday beside a full date adds nothing.
    keys = [*plan.ids, *filter(None, [plan.channel])]
    for column in plan.times[::-1]:
        others = [c for c in plan.times if c is not column]
        if others and count_distinct(keys + others) == count_distinct(keys + plan.times):
            plan.times = others


def _find_ids(plan: Plan) -> None:
    """Start from the likeliest id, and add columns for as long as times repeat within a series."""
    height = len(plan.table)
    words = [c for c in plan.spare_named(None, "index") if c.kind == Kind.TEXT or not c.unique]
    named = plan.spare_named("id")
    channels = plan.spare_named("channel")
    candidates = [c for c in named + words + channels if 1 < len(c.distinct) < height]
    if plan.times:
        candidates += [c for c in plan.values[:3] if len(plan.values) > 1 and _numbers_series(c)]
        candidates += filter(None, [plan.label])

    def keyed(*extra: Column) -> int:
        return count_distinct([*plan.ids, *plan.times, *extra])

    def claim(column: Column) -> Column:
        candidates[:] = [c for c in candidates if c is not column]
        return column if column is plan.label else plan.take(column)

    if plan.seeks("id"):
        ranked = sorted(candidates, key=lambda c: (c.role != "id", keyed(c) < height)) or named
        plan.ids = [claim(column) for column in ranked[:1]]
    if not plan.ids:
        raise UserError(
            "Times repeat, or the layout is 'long', but no column names the series. Set id_column, "
            "or set layout to 'recording' and time_column to 'none' to keep the order of the rows."
        )
    if not plan.times:
        if channels and channels[0] in candidates and len(plan.values) == 1:
            plan.channel = claim(channels[0])
        return
    # A few repeats are faults to report, not a sign of another key.
    while candidates and keyed() < 0.75 * height:
        best = max(candidates, key=keyed)
        if keyed(best) < 1.3 * keyed():
            break
        if best.role == "channel" and len(plan.values) == 1 and keyed(best) > 0.75 * height:
            plan.channel = claim(best)
            return
        plan.ids.append(claim(best))
    if len(plan.ids) > 1:
        plan.table.notes.append(f"Columns {' and '.join(map(str, plan.ids))} name a series.")


def _find_time_within_series(plan: Plan) -> None:
    """An unnamed time never repeats within a series, and counts in step across the series."""
    if not plan.seeks("time") or len(plan.values) < 2:
        return
    longest = np.bincount(combined(plan.ids)).max()
    for column in plan.values[:50]:
        counts = column.whole and len(column.distinct) == longest < len(plan.table)
        if counts and count_distinct([*plan.ids, column]) == len(plan.table):
            plan.times = [plan.take(column)]
            return


def _numbers_series(column: Column) -> bool:
    """Whole numbers that pair with the times as fully as only an id would."""
    times = [c for c in column.table.columns if c.role == "time" or c.kind == Kind.DATE]
    few = 1 < len(column.distinct) <= len(column.codes) / 2
    return (
        column.whole
        and few
        and len(column.distinct) * count_distinct(times) <= 4 * len(column.codes)
    )


def _find_label(plan: Plan) -> None:
    """A column that never changes within a series describes it, and is no channel."""
    series = count_distinct(plan.ids)

    def describes(column: Column) -> bool:
        return len(column.distinct) > 1 and count_distinct([*plan.ids, column]) == series

    if series * 2 <= len(plan.table):
        fixed = [c for c in plan.values[:50] + plan.values[50:][-1:] if describes(c)]
        if len(fixed) < len(plan.values):
            plan.spare += [plan.take(column) for column in fixed]
    if plan.seeks("label"):
        found = [c for c in plan.spare_named(None) if describes(c) and len(c.distinct) < series]
        found = [c for c in found if c.kind == Kind.TEXT or (c.whole and c.title in ("", "y"))]
        plan.label = plan.take(found[0]) if found else None

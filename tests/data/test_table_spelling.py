"""However a table is saved, it gives the same series."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gwdc_core.data import load, load_bytes
from gwdc_core.errors import UserError

CLEAN = "id,class,t1,t2,t3\na,Café,1.5,-2.25,1200.5\nb,01,4,5.5,6\nc,Café,7.125,8,9\n"
EXPECTED = [[[1.5, -2.25, 1200.5]], [[4, 5.5, 6]], [[7.125, 8, 9]]]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def read(text, **options):
    return load_bytes({"data.csv": text.encode()}, **options)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        GERMAN,
        GERMAN.replace("1200,5", "1.200,5"),
        GERMAN.replace("1200,5", "1\u00a0200,5"),
        GERMAN.replace(";", "\t"),
        "sep=;\n" + GERMAN,
        CLEAN.replace(",", "  "),
        CLEAN.replace(",", " | "),
        CLEAN.replace("1200.5", '"1,200.5"'),
        CLEAN.replace("-2.25", "−2.25"),
        CLEAN.replace("-2.25", "(2.25)"),
        CLEAN.replace("é", "e\u0301", 1),
        CLEAN.replace("\n", ",\n") + ",,,,,\n\n",
        CLEAN.replace("\nb", "\n  \n,,,,\nb"),
        "Readings, March\nRows,3\n\n" + CLEAN + "Total,,12.625,11.25,1215.5\nSource: our meters\n",
        CLEAN.replace("t3\n", "t3\n,,kWh,kWh,kWh\n"),
        CLEAN.replace("t3\n", "t3\n,,-,-,-\n"),
        ",,Morning,,Evening\n" + CLEAN,
        CLEAN.replace("\nc,", "\nid,class,t1,t2,t3\nc,"),
        "\n".join('"' + line.replace(",", '","') + '"' for line in CLEAN.splitlines()),
    ],
)
def test_spelling_changes_nothing(text):
    data = read(text)
    assert data.series.tolist() == EXPECTED
    assert (data.labels.tolist(), data.ids.tolist()) == (["Café", "01", "Café"], ["a", "b", "c"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\n" + CLEAN.replace("5.5", "#DIV/0!"), "Row 5, column 't2': '#DIV/0!'"),
        (CLEAN.replace("5.5", "5,5"), "Row 3 has 6 cells"),
        (CLEAN.replace("5.5", "10²"), "Row 3, column 't2'"),
        (GERMAN.replace("5,5", "5.5"), "Row 3, column 't2'"),
        (CLEAN.replace("b,01", 'b,"01'), "quotation mark on line 3"),
        ("date,v\n2024-01-01,oops\n2024-01-02,1.5\n2024-01-03,2", "Row 2, column 'v'"),
        ("date,v\n2024-01-01,1\nsoon,1.5\n2024-01-03,2", "Row 3, column 'date'"),
        ("date,v\n2024-01-01,12%\n2024-01-02,15%", "Row 2, column 'v'"),
        ("id,t1,t2\n", "no rows of numbers"),
        (" \n\n", "empty"),
    ],
)
def test_a_fault_is_named_by_its_place(text, message):
    with pytest.raises(UserError, match=message):
        read(text)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_asked_for(encoding):
    upload = {"data.csv": CLEAN.encode(encoding)}
    with pytest.raises(UserError, match="set encoding"):
        load_bytes(upload)
    assert load_bytes(upload, encoding=encoding).digest == read(CLEAN).digest


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for place, value in cells.items():
            sheet[place] = value
    content = io.BytesIO()
    book.save(content)
    return {"book.xlsx": content.getvalue()}


def test_the_sheet_with_the_numbers_is_found_or_asked_for():
    cells = {"B2": "Loads", "B4": "id", "C4": "t1", "D4": "t2", "B5": 7, "C5": 0.5, "D5": 2}
    data = load_bytes(workbook(About={"A1": "Read me"}, Loads=cells))
    assert (data.series.tolist(), data.ids.tolist()) == ([[[0.5, 2]]], ["7"])
    both = workbook(May=cells, June={**cells, "D5": 3})
    with pytest.raises(UserError, match=r"'May', 'June'.*sheet"):
        load_bytes(both)
    assert load_bytes(both, sheet="june").series.tolist() == [[[0.5, 3]]]
    with pytest.raises(UserError, match="Row 5, column 't2'"):
        load_bytes(workbook(A={**cells, "D5": "x", "B6": 8, "C6": 1, "D6": 2}))


def test_a_far_stray_cell_is_refused_before_the_sheet_is_allocated():
    with pytest.raises(UserError, match="cells in a sheet"):
        load_bytes(workbook(A={"A1": 1, "XFD1048576": 2}))


def saved(frame, form):
    if form == "frame":
        return load(frame)
    content = io.BytesIO()
    if form == "xlsx":
        frame.to_excel(content, index=False)
    elif form == "parquet":
        frame.to_parquet(content)
    else:
        sep, decimal = {"csv": ",.", "tsv": "\t.", "txt": ";,"}[form]
        frame.to_csv(content, index=False, sep=sep, decimal=decimal)
    return load_bytes({f"data.{form}": content.getvalue()})


@pytest.mark.parametrize("layout", ["rows", "columns", "long"])
@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(
    form=st.sampled_from(["csv", "tsv", "txt", "xlsx", "parquet", "frame"]),
    seed=st.integers(0, 1000),
    scale=st.sampled_from([1e-300, 1.0, 1e3, 1e300]),
    lengths=st.lists(st.integers(3, 9), min_size=2, max_size=6),
    classes=st.lists(st.sampled_from(["-1", "01", "NA", "Ä b", 'x,"y";z', "1.50"]), min_size=1),
)
def test_each_layout_round_trips(layout, form, seed, scale, lengths, classes):
    rng = np.random.default_rng(seed)
    series = [rng.normal(size=(2 if layout == "long" else 1, n)) * scale for n in lengths]
    ids = [f"site {i}" for i in range(len(series))]
    labels = [classes[i % len(classes)] for i in range(len(series))]
    wide = pd.DataFrame([one[0] for one in series])
    if layout == "rows":
        frame = wide.add_prefix("t").assign(id=ids, label=labels)
    elif layout == "columns":
        frame = wide.T.set_axis(ids, axis=1)
        frame.insert(0, "date", pd.date_range("2024-02-26", periods=len(frame)))
    else:
        pieces = [
            pd.DataFrame({"id": name, "time": range(len(x)), "label": label, "x": x, "z": z})
            for name, label, (x, z) in zip(ids, labels, series, strict=True)
        ]
        frame = pd.concat(pieces).sample(frac=1, random_state=seed).reset_index(drop=True)

    data = saved(frame, form)
    assert data.reading.layout == layout
    assert sorted(data.ids) == ids
    for i, name in enumerate(data.ids):
        at = ids.index(name)
        # A workbook keeps 16 digits; every other form is exact.
        np.testing.assert_allclose(data.series[i], series[at], rtol=1e-15 * (form == "xlsx"))
        assert layout == "columns" or data.labels[i] == labels[at]

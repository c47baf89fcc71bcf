"""The app as a user meets it."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.driver import click_a_point, lasso, settle, visit
from browser.actions import downloaded, downloaded_rows, picture
from gwdc_ui.shell import PAGES


@pytest.mark.parametrize("name", list(reversed(PAGES)))
def test_each_page_works_as_a_deep_link(server, new_page, name):
    page = new_page(f"{server.url}/{'' if name == 'Home' else name}")
    settle(page)
    expect(page).to_have_title(f"{name} · GW-DC Studio".removeprefix("Home · "))
    expect(page.get_by_test_id("stSidebar")).to_contain_text("GeneratedShapes")
    expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
    expect(page.get_by_test_id("stException")).to_have_count(0)


def test_pictures_follow_a_drag_before_release_and_the_link_keeps_the_last_value(server, new_page):
    page = new_page(f"{server.url}/Wavelet?data=Coffee&series=7&image=mtf")
    settle(page)
    slider = page.get_by_role("slider", name="Low-frequency threshold")
    box, before, original = (
        slider.bounding_box(),
        picture(page, "Enhanced"),
        picture(page, "Original"),
    )
    middle, sketches = box["y"] + box["height"] / 2, []
    page.on("response", lambda response: "/sketch/" in response.url and sketches.append(response))
    page.mouse.move(box["x"] + box["width"] / 2, middle)
    page.mouse.down()
    page.mouse.move(box["x"] - 10, middle, steps=40)
    expect(page.locator(".board").first).to_have_attribute("data-painted", "0,0.75,150,1.25")
    assert picture(page, "Enhanced") != before
    assert picture(page, "Original") == original
    assert {response.status for response in sketches} == {200}
    page.mouse.up()
    slider.press("ArrowRight")
    expect(page).to_have_url(re.compile(r"low_threshold=1\.0"))
    expect(page.get_by_test_id("stSidebar")).to_contain_text("Low above 1 ×")

    student = new_page(page.url)
    expect(student.locator(".board").first).to_have_attribute("data-painted", "1,0.75,150,1.25")
    assert picture(student, "Enhanced") == picture(page, "Enhanced")
    student.route("**/sketch/**", lambda route: route.fulfill(status=404))  # as in `streamlit run`
    student.get_by_role("slider", name="Low-frequency gain").hover(position={"x": 1, "y": 8})
    student.mouse.down()
    expect(student.locator(".board").first).to_have_attribute("data-painted", "1,0,150,1.25")
    student.mouse.up()
    student.get_by_role("button", name="Paper's values").click()
    expect(student.get_by_role("slider", name="Low-frequency threshold")).to_have_value("250")


def test_hovering_a_pixel_gives_its_formula_in_all_four_images(server, new_page):
    page = new_page(f"{server.url}/Images")
    page.get_by_role("img", name="MTF", exact=True).hover(position={"x": 100, "y": 40})
    formulas = page.locator(".formula")
    expect(formulas).to_contain_text(["v[", "‖s[", "P(bin", "sin("])
    text = formulas.last.inner_text().replace("−", "-")
    first, second, value = map(
        float, re.search(r"sin\(([\d.]+)° - ([\d.]+)°\)\s+= (\S+),", text).groups()
    )
    assert np.sin(np.radians(first - second)) == pytest.approx(value, abs=6e-4)


@pytest.mark.parametrize(("method", "looked_at"), [("DC", "Saliency"), ("DeTSEC", "Attention")])
def test_the_whole_path_on_a_real_set(server, new_page, method, looked_at):
    page = new_page(f"{server.url}/Data?steps=80&image_size=32")
    page.get_by_role("combobox", name="Data set").fill("BasicMotions")
    page.get_by_role("option").first.click()
    expect(page.get_by_test_id("stSidebar")).to_contain_text("80 series, 6 channels")
    for name in ("Images", "Wavelet", "Train"):
        visit(page, name)
    page.get_by_role("combobox", name="Method").click()
    page.get_by_role("option", name=method, exact=True).click()
    expect(page).to_have_url(re.compile("method="))
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text(re.compile(f"{method}.* finished in"))).to_be_visible(timeout=180_000)

    settle(page)  # until then, the charts of the running job may still be on the page
    expect(page.locator(".board")).to_have_attribute("data-painted", re.compile(r"\d"))
    expect(page.locator(".figure").first).to_contain_text("Final clusters")
    last = picture(page, "Embedding")
    page.get_by_role("slider", name="Replay").press("Home")
    expect(page.locator(".board")).to_have_attribute("data-painted", "1")
    assert picture(page, "Embedding") != last
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.locator(".figure").first).to_contain_text("Final clusters")

    visit(page, "Embedding")
    expect(page.get_by_text("UMAP by true class")).to_be_visible(timeout=300_000)
    settle(page)
    lasso(page, 1, 0.001, 0.5)
    count = int(page.get_by_text("series selected").inner_text().split()[0])
    expect(page.locator(f".map canvas[data-selected='{count}']")).to_have_count(2)
    settle(page)
    chosen = downloaded_rows(page, "Download selection")
    page.get_by_role("button", name="Export").click()
    rows = downloaded_rows(page, "Assignments")
    assert list(rows[0]) == ["id", "label", "cluster", "umap_x", "umap_y"]
    assert 0 < len(chosen) == count < len(rows) == 80
    assert chosen == [
        r for r in rows if float(r["umap_x"]) <= max(float(c["umap_x"]) for c in chosen)
    ]
    page.keyboard.press("Escape")

    click_a_point(page)
    expect(page.get_by_role("img", name=looked_at)).to_be_visible()


def test_a_chart_names_a_point_zooms_saves_as_svg_and_fits_a_phone(server, new_page):
    page = new_page(f"{server.url}/Data")
    chart = page.locator(".chart").first
    first, third = (chart.locator(".nsewdrag").nth(n) for n in (0, 2))
    first.hover(position={"x": 10, "y": 100})
    expect(chart.locator(".hovertext")).to_be_visible()
    ticks = chart.locator(".xtick").all_text_contents()
    box = first.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + 60, box["y"] + 40, steps=3)
    page.mouse.up()
    expect(chart.locator(".xtick")).not_to_have_text(ticks)
    drawing = downloaded(page, "Download as SVG", page.locator("figure").first).read_text("utf-8")
    assert drawing.startswith("<svg") and "Time step" in drawing and "sawtooth" in drawing
    page.set_viewport_size({"width": 390, "height": 800})
    expect(third).not_to_have_attribute("y", first.get_attribute("y"))


def test_a_job_survives_a_page_change_and_a_refresh_and_stops(server, new_page):
    page = new_page(f"{server.url}/Train?data=Coffee&method=detsec&steps=100000")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("img", name="Embedding", exact=True)).to_be_visible()
    page.get_by_test_id("stSidebar").get_by_role("link", name="Images").click()
    expect(page.get_by_role("img", name="GADF", exact=True)).to_be_visible()
    page.reload()
    expect(page.get_by_test_id("stSidebar")).to_contain_text("Pre-training")
    page.get_by_test_id("stSidebar").get_by_role("link", name="Train").click()
    page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
    expect(page.get_by_text("was stopped after")).to_be_visible()


def test_hostile_text_stays_text_in_pages_and_the_report(server, new_page, small, tmp_path):
    labels = [
        "<img src=http://example.invalid/a>",
        "![x](http://example.invalid/b)",
        "**b**",
        "</script>%{x}",
    ]
    lines = [
        f"<b>{i}</b>\t{labels[i % 4]}\t" + "\t".join(map(str, s[0]))
        for i, s in enumerate(small.series)
    ]
    file = tmp_path / "![a](b) _x_ :smile.tsv"
    file.write_text("\n".join(["id\tlabel\t" + "\t".join(f"t{t}" for t in range(32)), *lines]))
    page = new_page(f"{server.url}/Data?projection=pca")
    page.get_by_role("tab", name="Upload").click()
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_test_id("stSidebar")).to_contain_text("![a](b) _x_")
    expect(page.locator(".annotation", has_text=labels[0][:19])).to_be_visible()
    visit(page, "Home")
    page.get_by_role("button", name="Cluster this data now").click()
    expect(page.locator("div.legend", has_text="</script>%{x}")).to_be_visible()
    table, hovered = page.get_by_role("img", name="Classes by cluster"), ""
    expect(table.locator(".ytick", has_text=labels[3])).to_have_count(1)
    for row in range(4):  # a row has at least one cell that is not empty
        for column in range(4):
            box = table.locator(".nsewdrag").bounding_box()
            at = {"x": (column + 0.5) / 4 * box["width"], "y": (row + 0.5) / 4 * box["height"]}
            table.locator(".nsewdrag").hover(position=at)
            page.wait_for_timeout(80)
            hovered += "".join(table.locator(".hovertext").all_text_contents())
    assert all(label[:19] in hovered for label in labels)
    assert "<b>" in click_a_point(page)
    settle(page)
    expect(page.get_by_test_id("stMain").locator("img")).to_have_count(0)
    page.get_by_role("button", name="Export").click()
    report = downloaded(page, "HTML report").rename(tmp_path / "report.html")
    page.goto(report.as_uri())
    expect(page.locator("article .js-plotly-plot")).to_have_count(4)
    expect(page.get_by_role("table").first).to_contain_text(labels[0])
    expect(page.locator("img")).to_have_count(0)


def test_the_live_map_follows_a_slider_and_a_judgement_outlives_a_reload(server, new_page):
    page = new_page(f"{server.url}/Wavelet?data=Coffee&image_size=16&effort=fast")
    live_map = page.locator(".board.trial")
    expect(live_map).to_contain_text("37 of 56 series")
    page.get_by_role("slider", name="Low-frequency gain").press("Home")
    expect(live_map).to_contain_text("changed cluster")
    click_a_point(page)
    expect(page).to_have_url(re.compile(r"series=\d"))
    page.get_by_role("button", name="Did my tuning matter").click()
    expect(page.get_by_text("five seeds").or_(page.get_by_text("paired seeds"))).to_be_visible()
    page.reload()
    expect(page.get_by_text("19 series that the map never shows")).to_be_visible()

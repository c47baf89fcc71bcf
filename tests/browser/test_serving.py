"""The server's guards, shared mode, and restarts."""

import http.client

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.driver import serve, settle, visit


def enter(page, password="sesame"):
    page.get_by_role("textbox", name="Password").fill(password)
    page.get_by_role("button", name="Enter").click()


def test_visitors_are_kept_apart_and_find_their_own_after_a_restart(new_page, tmp_path, small):
    np.save(tmp_path / "secret.npy", small.series)
    shared = {"GWDC_SHARED": "1", "GWDC_PASSWORD": "sesame"}
    with serve(tmp_path, **shared) as server:
        ada = new_page(f"{server.url}/Data?projection=pca")
        enter(ada, "wrong")
        expect(ada.get_by_text("That is not the password")).to_be_visible()
        enter(ada)
        expect(ada.get_by_role("tab")).to_have_text(["Catalogue", "Upload"])
        ada.get_by_role("tab", name="Upload").click()
        ada.locator("input[type=file]").set_input_files(tmp_path / "secret.npy")
        expect(ada.get_by_test_id("stSidebar")).to_contain_text("secret")
        visit(ada, "Embedding")
        ada.reload()
        ada.get_by_role("button", name="Start a quick run").click()
        expect(ada.get_by_text("Cluster sizes")).to_be_visible()

        bob = new_page(ada.url)
        enter(bob)
        expect(bob.get_by_text("only its owner can see")).to_be_visible()
        bob.goto(f"{server.url}/Compare?data={tmp_path / 'secret.npy'}")
        expect(bob.get_by_text("could not be opened")).to_be_visible()
        settle(bob)
        expect(bob.get_by_text("Also show runs")).to_have_count(0)
        expect(bob.get_by_test_id("stSidebar")).to_contain_text("GeneratedShapes")
        workers = psutil.Process(server.process.pid).children()
        link = ada.url
        for page in (ada, bob):
            page.goto("about:blank")
    assert len(workers) == 2 and not any(worker.is_running() for worker in workers)

    with serve(tmp_path, int(server.url.split(":")[-1]), **shared):
        ada.goto(link)
        enter(ada)
        expect(ada.get_by_text("Cluster sizes")).to_be_visible()
    assert "Traceback" not in server.log.read_text()


@pytest.mark.parametrize(("host", "status"), [("localhost", 200), ("attacker.invalid", 400)])
def test_a_foreign_host_header_is_refused(server, host, status):
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"))
    connection.request("GET", "/", headers={"Host": host})
    assert connection.getresponse().status == status


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}

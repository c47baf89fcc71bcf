import pytest


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test sees or changes the user's runs, downloads or data folders."""
    monkeypatch.setenv("GWDC_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("GWDC_MIRROR", "off")
    monkeypatch.delenv("GWDC_DATA", raising=False)

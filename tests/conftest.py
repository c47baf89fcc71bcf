import pytest

from gwdc_core.data.generated import shapes
from gwdc_core.runs.execute import execute
from gwdc_core.runs.run import Request


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test sees or changes the user's runs, downloads or data folders."""
    monkeypatch.setenv("GWDC_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("GWDC_MIRROR", "off")
    for name in ("GWDC_DATA", "GWDC_SHARED", "GWDC_PASSWORD"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def small():
    """Forty generated series in four classes."""
    return shapes(n=40, length=32)


@pytest.fixture(scope="session")
def quick_run(small):
    return execute(Request.of("fusion", {"effort": "fast"}, small), small)

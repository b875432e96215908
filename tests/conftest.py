import os
from pathlib import Path

import pytest

# As in a job. OpenMP threads that wait for a busy core make small fits many times slower.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty folder to run in."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def public_tables():
    if not os.environ.get("BAGSTUDY_DATA"):
        pytest.skip("BAGSTUDY_DATA does not name the folder of public tables")
    return Path(os.environ["BAGSTUDY_DATA"]).resolve()


@pytest.fixture(scope="session")
def full_run():
    if not os.environ.get("BAGSTUDY_FULL_RUN"):
        pytest.skip("BAGSTUDY_FULL_RUN does not name a folder in which the default studies have run")
    return Path(os.environ["BAGSTUDY_FULL_RUN"]).resolve()


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not os.environ.get("BAGSTUDY_SLOW"):
        pytest.skip("slow: set BAGSTUDY_SLOW=1")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where everything is installed, a skip is a failure. Only the public tables may be absent."""
    report = yield
    skipped = report.skipped and not hasattr(report, "wasxfail")
    if skipped and os.environ.get("BAGSTUDY_NO_SKIPS") and "BAGSTUDY_DATA" not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"no test may skip here: {report.longrepr}"
    return report

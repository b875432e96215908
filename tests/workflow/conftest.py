import os

import pytest
from running import BAGSTUDY


@pytest.fixture
def installed_or_local():
    """The command of an installed wheel, where one is given."""
    return [os.environ["BAGSTUDY_INSTALLED"]] if os.environ.get("BAGSTUDY_INSTALLED") else BAGSTUDY


@pytest.fixture(scope="session")
def slurm():
    if "SLURM_SANDBOX" not in os.environ:  # never submit to a site's real cluster
        pytest.skip("there is no test Slurm here; .ci/with-slurm starts one")


@pytest.fixture
def read_only_home(tmp_path):
    """Environment variables for a home that is a file, so that not even root can make a folder in it."""
    (tmp_path / "home").touch()
    return {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": str(tmp_path / "home/.cache")}

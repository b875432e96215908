import os

import pytest
from running import BAGSTUDY


@pytest.fixture
def installed_or_local():
    """The command of an installed wheel, where one is given."""
    return [os.environ["BAGSTUDY_INSTALLED"]] if os.environ.get("BAGSTUDY_INSTALLED") else BAGSTUDY

from contextlib import chdir

import pytest
from saving import save_model

from bagstudy.pipeline import layout


@pytest.fixture(scope="session")
def model_path(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("study")):
        save_model()
        return layout.model("book").resolve()

"""The workflow as a module of someone else's."""

import sys
from pathlib import Path

import pytest
from running import bagstudy, finished_rules, write_study
from tables import NUMBERS, noise, study

from bagstudy.home import HOME
from bagstudy.pipeline import layout

pytestmark = pytest.mark.slow

HOST = """
module bagstudy:
    snakefile: {snakefile!r}
    config: {{"studies": ["mine.yaml"]}}
    {prefix}

use rule * from bagstudy as bagstudy_*

rule all:
    default_target: True
    input: rules.bagstudy_all.input, "verdict.txt"

rule summarise:
    input: {answer!r}
    output: "verdict.txt"
    shell: "grep verdict {{input:q}} > {{output}}"
"""


@pytest.mark.parametrize("prefix", ["", "sub/bag study"])
def test_it_runs_beside_a_hosts_own_rule(folder, prefix):
    write_study("mine", study(noise(60), NUMBERS | {"features": ["x"]}, {"folds": 2}, bagging={"trees": 2}))
    root = Path(prefix)
    Path("Snakefile").write_text(
        HOST.format(
            snakefile=str(HOME / "Snakefile"),
            prefix=f"prefix: {prefix!r}" if prefix else "",
            answer=str(root / layout.answer("mine")),
        )
    )

    def run(**options):
        return bagstudy("--cores", 2, command=[sys.executable, "-m", "snakemake"], **options)

    output = run()
    assert finished_rules(output)["summarise"] == finished_rules(output)["bagstudy_render"] == 1
    assert output.splitlines()[-1] == str(folder / root / layout.REPORT)
    assert '"verdict": ' in Path("verdict.txt").read_text()
    assert (root / layout.FIGURES / "mine-trees.svg").exists()
    assert layout.RESULTS.exists() == (not prefix)
    assert "Nothing to be done" in run()
    (root / layout.REPORT).write_text("mine")
    assert "Nothing was touched" in run(fails=True)
    assert (root / layout.REPORT).read_text() == "mine"

"""The paths of a run, relative to the folder that it runs in."""

from pathlib import Path

RESULTS = Path("results")
REPORT = Path("reports/report.html")
FIGURES = Path("reports/figures")
FIGURES_DONE = FIGURES / ".done"
CLAIMS = RESULTS / "claims.csv"

WORK = RESULTS / ".work"
SPECS = WORK / "specs"  # what each job is to do, named by its key
STAMPS = WORK / "stamps"  # per output of a fixed name: the key of what it was made from
FITS = WORK / "fits"
TABLES = WORK / "tables"
STUDIES = WORK / "studies"
LOGS = WORK / "logs"
LEDGER = WORK / "ledger"

OVERVIEW = ".overview"  # stands among the studies for what belongs to the whole run; no study has this name
THEORY = STUDIES / OVERVIEW / "theory"


def batch_name(units: range) -> str:
    return f"{units.start}-{units.stop}"


def batch_units(name: str) -> range:
    start, stop = name.split("-")
    return range(int(start), int(stop))


def batch_file(job: str, units: range, kind: str) -> Path:
    return FITS / job / f"{batch_name(units)}.{kind}"


def summary(study: str) -> Path:
    return STUDIES / study / "summary"


def figures(study: str) -> Path:
    return STUDIES / study / "figures"

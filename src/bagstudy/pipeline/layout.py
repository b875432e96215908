"""The paths of a run, relative to the folder that it runs in."""

from pathlib import Path

RESULTS = Path("results")
REPORT = Path("reports/report.html")
FIGURES = Path("reports/figures")
FIGURES_DONE = FIGURES / ".done"
CLAIMS, COMPARISONS = RESULTS / "claims.csv", RESULTS / "comparisons.csv"
FUNCTIONALS, BOOTSTRAP = RESULTS / "functionals.csv", RESULTS / "bootstrap.csv"

WORK = RESULTS / ".work"
SPECS = WORK / "specs"  # what each job is to do, named by its key
STAMPS = WORK / "stamps"  # per output of a fixed name: the key of what it was made from
FITS = WORK / "fits"
TABLES = WORK / "tables"
STUDIES = WORK / "studies"
LOGS = WORK / "logs"
LEDGER = WORK / "ledger"
LAST_WORDS = WORK / "answer.txt"  # the sentences of the report that a run ends on
RUN_LOCK, JOBS_LOCK = WORK / "run.lock", WORK / "jobs.lock"

OVERVIEW = ".overview"  # stands among the studies for what belongs to the whole run; no study has this name
THEORY = STUDIES / OVERVIEW / "theory"


def batch_name(batch: range) -> str:
    return f"{batch.start}-{batch.stop}"


def batch_range(name: str) -> range:
    start, stop = name.split("-")
    return range(int(start), int(stop))


def own_report(study: str) -> Path:
    """Some file systems do not tell `Report.html` from the last run's `report.html`."""
    folder = REPORT.parent / "studies" if study.casefold() == REPORT.stem else REPORT.parent
    return folder / f"{study}.html"


def estimates(study: str) -> Path:
    return RESULTS / study / "estimates.csv"


def predictions(study: str) -> Path:
    return RESULTS / study / "predictions.parquet"


def replicates(study: str) -> Path:
    return RESULTS / study / "replicates.parquet"


def answer(study: str) -> Path:
    return RESULTS / study / "answer.json"


def workbook(study: str) -> Path:
    return RESULTS / study / "summary.xlsx"


def model(study: str) -> Path:
    return RESULTS / study / "model.bag"


def model_record(study: str) -> Path:
    return STUDIES / study / "model"


def summary(study: str) -> Path:
    return STUDIES / study / "summary"


def figures(study: str) -> Path:
    return STUDIES / study / "figures"

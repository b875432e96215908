"""The steps that present results. Each imports only what it needs."""

from pathlib import Path

from bagstudy import storage
from bagstudy.pipeline import layout, specs
from bagstudy.pipeline.specs import Chapter

SCRIPT = ".script"  # beside the figures of the whole run: what draws them in a browser
INDEX = ".figures"  # in a folder of figures: their charts and captions, for the report


def claims(key: str, output: Path, claims_table: Path, comparisons_table: Path) -> None:
    from bagstudy import tables
    from bagstudy.claims import ledger

    parts = {c.part: (c.name, storage.load(layout.summary(c.name))) for c in specs.read(key) if c.part}
    result = ledger.ledger(list(ledger.checks(parts, *storage.load(layout.THEORY))) if parts else [])
    storage.save(output, result.claims)
    tables.write_csv(claims_table, result.claims)
    tables.write_csv(comparisons_table, result.comparisons)


def draw(key: str, folder: Path) -> None:
    from bagstudy.charts import catalogue, export

    chapters: list[Chapter] = specs.read(key)
    name = folder.parent.name
    if name == layout.OVERVIEW:
        studies = {chapter.name: storage.load(layout.summary(chapter.name)) for chapter in chapters}
        parts = {chapter.part for chapter in chapters if chapter.part}
        figures = catalogue.of_run(studies, parts, storage.load(layout.THEORY) if parts else None)
    else:
        part = next(chapter.part for chapter in chapters if chapter.name == name)
        figures = catalogue.of_study(name, part, storage.load(layout.summary(name)))
    with storage.filling(folder) as partial:
        storage.save(partial / INDEX, [export.write(figure, partial) for figure in figures])
        if name == layout.OVERVIEW:
            (partial / SCRIPT).write_text(export.script(), encoding="utf-8")


def collect_figures(done: Path, *sources: Path) -> None:
    """The folder may hold a user's own files, so only those on the last run's list are removed."""
    listing = done.with_name(".written")
    for name in listing.read_text(encoding="utf-8").splitlines() if listing.exists() else []:
        done.with_name(name).unlink(missing_ok=True)
    files = [path for source in sources for path in sorted(source.glob("[!.]*"))]
    storage.write_bytes(listing, "\n".join(path.name for path in files).encode())
    for path in files:
        storage.write_bytes(done.with_name(path.name), path.read_bytes())
    storage.write_bytes(done, b"")


def render(key: str, output: Path) -> None:
    from bagstudy.report import page

    chapters: list[Chapter] = specs.read(key)
    names = [layout.OVERVIEW, *(chapter.name for chapter in chapters)]
    figures = {name: storage.load(layout.figures(name) / INDEX) for name in names}
    studies = [page.Study(*c, storage.load(layout.summary(c.name)), figures[c.name]) for c in chapters]
    theory = storage.load(layout.THEORY) if any(chapter.part for chapter in chapters) else None
    script = (layout.figures(layout.OVERVIEW) / SCRIPT).read_text(encoding="utf-8")
    html = page.render(studies, figures[layout.OVERVIEW], storage.load(layout.LEDGER), theory, script)
    storage.write_bytes(output, html.encode())

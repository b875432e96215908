"""The steps that present results. Each imports only what it needs."""

import shutil
from pathlib import Path

from bagstudy import storage
from bagstudy.pipeline import layout, specs
from bagstudy.pipeline.specs import Chapter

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


def collect_figures(folder: Path, *sources: Path) -> None:
    with storage.filling(folder) as partial:
        for source in sources:
            shutil.copytree(source, partial, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)


def render(key: str, output: Path) -> None:
    from bagstudy.report import page

    chapters: list[Chapter] = specs.read(key)
    names = [layout.OVERVIEW, *(chapter.name for chapter in chapters)]
    figures = {name: storage.load(layout.figures(name) / INDEX) for name in names}
    studies = [page.Study(*c, storage.load(layout.summary(c.name)), figures[c.name]) for c in chapters]
    theory = storage.load(layout.THEORY) if any(chapter.part for chapter in chapters) else None
    html = page.render(studies, figures[layout.OVERVIEW], storage.load(layout.LEDGER), theory)
    storage.write_bytes(output, html.encode())

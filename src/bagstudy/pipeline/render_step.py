"""The step that writes the report."""

from bagstudy import storage
from bagstudy.documents import chapters as documents
from bagstudy.pipeline import layout, ownership, specs
from bagstudy.pipeline.last_words import last_words
from bagstudy.report import page
from bagstudy.report.charts.drawn import INDEX
from bagstudy.study.schema import DataStudy


def render(key: str) -> None:
    chapters = [
        page.Chapter(
            name,
            seed,
            study,
            storage.load(layout.summary(name)),
            storage.load(layout.figures(name) / INDEX),
            storage.load(layout.model_record(name)) if isinstance(study, DataStudy) else None,
        )
        for name, seed, study in specs.read(key)
    ]
    parts = {chapter.study.reproduces: chapter for chapter in chapters if chapter.study.reproduces}
    more = (
        documents.context(parts, storage.load(layout.LEDGER), *storage.load(layout.THEORY)) if parts else {}
    )
    html = page.render(chapters, storage.load(layout.figures(layout.OVERVIEW) / INDEX), more)
    own = {
        chapter.name: html if len(chapters) == 1 else page.render([chapter], [], {})
        for chapter in chapters
        if not chapter.study.reproduces
    }
    for name, alone in own.items():
        ownership.publish(layout.own_report(name), alone.encode())
    storage.write_bytes(layout.LAST_WORDS, last_words(html, own).encode())
    ownership.publish(layout.REPORT, html.encode())

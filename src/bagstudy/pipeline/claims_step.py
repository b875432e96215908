"""The step that judges the documents' claims."""

from bagstudy import result_tables, storage
from bagstudy.documents.claims import checklist, ledger, tables
from bagstudy.pipeline import layout, ownership, specs


def claims(key: str) -> None:
    parts = {
        part: (name, storage.load(layout.summary(name))) for name, part in specs.read(key).items() if part
    }
    judged = ledger.ledger(checklist.checks(parts, *storage.load(layout.THEORY)) if parts else [])
    storage.save(layout.LEDGER, judged)
    ownership.publish(layout.CLAIMS, result_tables.csv(tables.claims(judged)))
    ownership.publish(layout.COMPARISONS, result_tables.csv(tables.comparisons(judged)))

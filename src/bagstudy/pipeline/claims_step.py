"""The step that judges the documents' claims."""

from bagstudy import result_tables, storage
from bagstudy.documents.claims import ledger
from bagstudy.pipeline import layout, ownership, specs


def claims(key: str) -> None:
    parts = {
        part: (name, storage.load(layout.summary(name))) for name, part in specs.read(key).items() if part
    }
    result = ledger.ledger(list(ledger.checks(parts, *storage.load(layout.THEORY))) if parts else [])
    storage.save(layout.LEDGER, result.claims)
    ownership.publish(layout.CLAIMS, result_tables.csv(result.claims))
    ownership.publish(layout.COMPARISONS, result_tables.csv(result.comparisons))

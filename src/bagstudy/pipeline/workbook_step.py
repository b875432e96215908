"""The step that writes a table's findings as a spreadsheet."""

from bagstudy import storage
from bagstudy.pipeline import layout, ownership, specs
from bagstudy.report.workbook import workbook


def write_workbook(key: str) -> None:
    name, title = specs.read(key)
    (case,) = storage.load(layout.summary(name))
    ownership.publish(layout.workbook(name), workbook(title, case))

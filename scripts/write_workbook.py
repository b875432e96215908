"""Write a table's findings as a spreadsheet."""

from bagstudy.pipeline import runner

runner.run("bagstudy.pipeline.workbook_step", "write_workbook")

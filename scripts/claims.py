"""Put the documents' claims to the test."""

from bagstudy.pipeline import report_steps, runner

runner.run(report_steps.claims)

"""Put the documents' claims to the test."""

from bagstudy.pipeline import runner

runner.run("report_steps", "claims")

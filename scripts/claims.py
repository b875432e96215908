"""Put the documents' claims to the test."""

from bagstudy.pipeline import runner

runner.run("bagstudy.pipeline.claims_step", "claims")

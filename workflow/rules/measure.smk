# From sums to result tables and verdicts.


rule summarise:
    input:
        stamp=lambda w: plan.stamp("summarise", w.study),
        batches=lambda w: plan.summary_inputs(w.study),
    output:
        summary=layout.summary("{study}"),
        estimates=layout.RESULTS / "{study}" / "estimates.csv",
    log:
        layout.LOGS / "studies" / "{study}" / "summarise.log",
    wildcard_constraints:
        study=studies_of(data=False),
    priority: 4
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(summary_megabytes),
        runtime=doubling(summary_minutes),
    params:
        key=lambda w: plan.keys["summarise", w.study],
    message:
        "Summarising {wildcards.study}"
    shell:
        "step summarise {params.key} {output.summary:q} {output.estimates:q} &> {log:q}"


use rule summarise as summarise_data with:
    output:
        summary=layout.summary("{study}"),
        estimates=layout.RESULTS / "{study}" / "estimates.csv",
        predictions=layout.RESULTS / "{study}" / "predictions.parquet",
    wildcard_constraints:
        study=studies_of(data=True),


rule theory:
    input:
        stamp=plan.stamp("theory"),
        compiled=ancient(COMPILED),
    output:
        summary=layout.THEORY,
        functionals=layout.RESULTS / "functionals.csv",
        bootstrap=layout.RESULTS / "bootstrap.csv",
    log:
        layout.LOGS / "theory.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(700),
        runtime=doubling(5),
    params:
        key=plan.keys["theory", layout.OVERVIEW],
    message:
        "Measuring the bootstrap and the functionals"
    shell:
        "step theory {params.key} {output:q} &> {log:q}"


rule claims:
    input:
        stamp=plan.stamp("claims"),
        summaries=summaries,
    output:
        ledger=layout.LEDGER,
        claims=layout.CLAIMS,
        comparisons=layout.RESULTS / "comparisons.csv",
    log:
        layout.LOGS / "claims.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        key=plan.keys["claims", layout.OVERVIEW],
    message:
        "Checking the claims"
    shell:
        "step claims {params.key} {output:q} &> {log:q}"

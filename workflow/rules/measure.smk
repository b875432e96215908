# From sums to result tables and verdicts.


rule summarise:
    input:
        stamp=lambda w: plan.stamp("summarise", w.study),
        batches=lambda w: plan.summary_inputs(w.study),
    output:
        summary=layout.summary("{study}"),
        estimates=layout.estimates("{study}"),
        replicates=layout.replicates("{study}"),
    log:
        layout.LOGS / "studies" / "{study}" / "summarise.log",
    wildcard_constraints:
        study=studies_that(write=False),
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
        step("summarise {params.key}")


use rule summarise as summarise_data with:
    output:
        summary=layout.summary("{study}"),
        estimates=layout.estimates("{study}"),
        predictions=layout.predictions("{study}"),
        answer=layout.answer("{study}"),
    wildcard_constraints:
        study=studies_that(write=True),
    threads: lambda w: local_cores() or 1


rule fit_model:
    input:
        stamp=lambda w: plan.stamp("fit_model", w.study),
        summary=layout.summary("{study}"),
        compiled=ancient(COMPILED),
    output:
        record=layout.model_record("{study}"),
        model=layout.model("{study}"),
    log:
        layout.LOGS / "studies" / "{study}" / "fit_model.log",
    wildcard_constraints:
        study=studies_that(write=True, output=layout.model),
    priority: 4
    conda:
        ENVIRONMENT
    threads: lambda w: local_cores() or 1
    resources:
        mem_mb=doubling(model_megabytes),
        runtime=doubling(model_minutes),
    params:
        key=lambda w: plan.keys["fit_model", w.study],
    message:
        "Fitting the model of {wildcards.study} to all its rows"
    shell:
        step("fit_model {params.key}")


use rule fit_model as record_no_model with:
    output:
        record=layout.model_record("{study}"),
    wildcard_constraints:
        study=studies_that(write=False, output=layout.model),
    threads: 1
    message:
        "Noting that {wildcards.study} has no trees to save"


rule theory:
    input:
        stamp=lambda w: plan.stamp("theory"),
        compiled=ancient(COMPILED),
    output:
        summary=layout.THEORY,
        functionals=layout.FUNCTIONALS,
        bootstrap=layout.BOOTSTRAP,
    log:
        layout.LOGS / "theory.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(700),
        runtime=doubling(5),
    params:
        key=lambda w: plan.keys["theory", layout.OVERVIEW],
    message:
        "Measuring the bootstrap and the functionals"
    shell:
        step("theory {params.key}")


rule claims:
    input:
        stamp=plan.stamp("claims"),
        summaries=summaries,
    output:
        ledger=layout.LEDGER,
        claims=layout.CLAIMS,
        comparisons=layout.COMPARISONS,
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
        step("claims {params.key}")

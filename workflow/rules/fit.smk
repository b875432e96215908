# One batch: a learner on some replicates or folds, or a bundle of small ones. On a cluster it is one submission.
#
# Later steps have the higher priority, so that a batch's bulky files are gone before the next begins.


rule fit_single:
    input:
        rows=rows,
        compiled=ancient(COMPILED),
    output:
        temp(f"{BATCH}.single"),
    log:
        f"{BATCH_LOG}.fit_single.log",
    priority: 1
    group:
        "batch"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=batch_megabytes,
        runtime=batch_minutes,
    params:
        label=batch_label,
    message:
        "Fitting single models: {params.label}"
    shell:
        step("fit_single {wildcards.job} {wildcards.batch}")


rule fit_bootstrap:
    input:
        rows=rows,
        compiled=ancient(COMPILED),
    output:
        temp(f"{BATCH}.members"),
    log:
        f"{BATCH_LOG}.fit_bootstrap.log",
    priority: 2
    group:
        "batch"
    conda:
        ENVIRONMENT
    threads: lambda w: plan.threads(batch_of(w))
    resources:
        mem_mb=batch_megabytes,
        runtime=batch_minutes,
    params:
        label=batch_label,
    message:
        "Fitting members to resamples: {params.label}"
    shell:
        step("fit_bootstrap {wildcards.job} {wildcards.batch}")


rule aggregate:
    input:
        rows=rows,
        fitted=fitted,
    output:
        f"{BATCH}.bags",
    log:
        f"{BATCH_LOG}.aggregate.log",
    priority: 3
    group:
        "batch"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=batch_megabytes,
        runtime=batch_minutes,
    params:
        label=batch_label,
    message:
        "Aggregating members into bags: {params.label}"
    shell:
        step("aggregate {wildcards.job} {wildcards.batch}")


rule score:
    input:
        rows=rows,
        fitted=fitted,
    output:
        f"{BATCH}.scores",
    log:
        f"{BATCH_LOG}.score.log",
    priority: 3
    group:
        "batch"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=batch_megabytes,
        runtime=batch_minutes,
    params:
        label=batch_label,
    message:
        "Scoring on validation sets: {params.label}"
    shell:
        step("score {wildcards.job} {wildcards.batch}")

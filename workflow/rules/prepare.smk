# What comes before any fit: machine code, stamps, and rows.


rule compile_kernels:
    output:
        COMPILED,
    log:
        layout.LOGS / "compile_kernels.log",
    priority: 9
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(15),
    message:
        "Compiling the tree, if this machine has not done so before"
    shell:
        "step compile_kernels {output:q} &> {log:q}"


# An output of a fixed name has a stamp as input, which is named by the key of all that the output is made
# from. Making one removes the one before, so the output is remade whenever its key changes.
rule stamp:
    output:
        layout.STAMPS / "{folder}" / "{key}",
    log:
        layout.LOGS / "stamp" / "{folder}-{key}.log",
    priority: 9
    localrule: True
    conda:
        ENVIRONMENT
    message:
        "Noting what has changed"
    shell:
        '(rm -f "$(dirname {output:q})"/* && touch {output:q}) &> {log:q}'


# Each learner has its own copy of the replicates, so that it can be deleted early. All copies are equal.
rule simulate:
    input:
        ancient(COMPILED),
    output:
        temp(f"{BATCH}.samples"),
    log:
        f"{BATCH_LOG}.simulate.log",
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
        "Simulating {params.label}"
    shell:
        "step simulate {wildcards.job} {wildcards.batch} {output:q} &> {log:q}"


rule read_table:
    output:
        layout.TABLES / "{job}",
    log:
        layout.LOGS / "{job}" / "read_table.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(table_megabytes),
        runtime=doubling(lambda w: 3 + table_megabytes(w) // 500),
    message:
        "Reading a table and dealing its folds"
    shell:
        "step read_table {wildcards.job} {output:q} &> {log:q}"

# What comes before any fit: machine code and rows.


rule compile_kernels:
    output:
        COMPILED,
    log:
        layout.LOGS / "compile_kernels.log",
    priority: 9
    conda:
        ENVIRONMENT
    threads: lambda w: min(local_cores() or 1, 2)
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(15),
    params:
        key=COMPILED_KEY,
    message:
        "Compiling the code that grows trees, unless that was done before"
    shell:
        step("compile_kernels {params.key}")


# Each batch has its own copy of the replicates, so that it can be deleted early. All copies are equal.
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
        step("simulate {wildcards.job} {wildcards.batch}")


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
        "Dealing a table's rows into folds"
    shell:
        step("read_table {wildcards.job}")

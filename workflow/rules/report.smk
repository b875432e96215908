# Figures and the report.

FIGURE_FOLDERS = [layout.figures(name) for name in [layout.OVERVIEW, *plan.studies]]


rule draw:
    input:
        stamp=lambda w: plan.stamp("draw", w.study),
        summaries=drawn_from,
    output:
        report(
            directory(layout.figures("{study}")),
            patterns=["{figure}.svg"],
            category=lambda w: w.study.lstrip("."),
            labels={"figure": "{figure}"},
        ),
    log:
        layout.LOGS / "studies" / "{study}" / "draw.log",
    priority: 4
    localrule: True
    conda:
        ENVIRONMENT
    # Several studies are drawn side by side as it is.
    threads: lambda w: min(local_cores() or 1, 3) if list(plan.studies) == [w.study] else 1
    params:
        key=lambda w: plan.keys["draw", w.study],
        name=lambda w: w.study.lstrip("."),
    message:
        "Drawing the figures of {params.name}"
    shell:
        step("draw {params.key}")


rule collect_figures:
    input:
        stamp=plan.stamp("collect_figures"),
        figures=FIGURE_FOLDERS,
    output:
        layout.FIGURES_DONE,
    log:
        layout.LOGS / "collect_figures.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        key=plan.keys["collect_figures", layout.OVERVIEW],
    message:
        "Gathering the figures"
    shell:
        step("collect_figures {params.key}")


rule write_workbook:
    input:
        stamp=lambda w: plan.stamp("write_workbook", w.study),
        summary=layout.summary("{study}"),
    output:
        layout.workbook("{study}"),
    log:
        layout.LOGS / "studies" / "{study}" / "write_workbook.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        key=lambda w: plan.keys["write_workbook", w.study],
    message:
        "Writing {output}"
    shell:
        step("write_workbook {params.key}")


rule render:
    input:
        stamp=plan.stamp("render"),
        ledger=layout.LEDGER,
        summaries=summaries,
        models=[layout.model_record(study) for rule_name, study in plan.keys if rule_name == "fit_model"],
        figures=FIGURE_FOLDERS,
    output:
        report(layout.REPORT, category="report"),
        layout.LAST_WORDS,
        *plan.own_reports.values(),
    log:
        layout.LOGS / "render.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        key=plan.keys["render", layout.OVERVIEW],
    message:
        "Writing the report"
    shell:
        step("render {params.key}")

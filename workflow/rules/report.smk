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


rule render:
    input:
        stamp=plan.stamp("render"),
        ledger=layout.LEDGER,
        summaries=summaries,
        figures=FIGURE_FOLDERS,
    output:
        report(layout.REPORT, category="report"),
    log:
        layout.LOGS / "render.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        key=plan.keys["render", layout.OVERVIEW],
    message:
        "Writing {output}"
    shell:
        step("render {params.key}")

# bagstudy: what bagging does to a learner on a problem, and how sure that is.
#
# simulate or read_table ─┬─ fit_single ────┬─ aggregate ─┬─ summarise ─ claims, draw, fit_model ─ render
#                         └─ fit_bootstrap ─┴─ score ─────┘

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/cluster.smk"
include: "workflow/rules/stamp.smk"
include: "workflow/rules/common.smk"
include: "workflow/rules/prepare.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/measure.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        plan.targets(),
    message:
        "All results are up to date"


onsuccess:
    plan.tidy()

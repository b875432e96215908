# It comes before the plan, which learns from its output where a module's files go.

from bagstudy.pipeline import layout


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

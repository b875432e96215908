"""The nodes that wait to be split: a heap by gain if leaves are limited, and otherwise a stack."""

from bagstudy.compiled import inline
from bagstudy.tree.cuts import TIE
from bagstudy.tree.workspace import Rules, Workspace


@inline
def push(rules: Rules, work: Workspace, at: int, index: int) -> None:
    """Add a node to a queue of `at` nodes."""
    while rules.best_first and at and _is_before(work, index, work.queue[(at - 1) >> 1]):
        work.queue[at] = work.queue[(at - 1) >> 1]
        at = (at - 1) >> 1
    work.queue[at] = index


@inline
def pop(rules: Rules, work: Workspace, rest: int) -> int:
    """Take the next node, and leave `rest` of them."""
    queue = work.queue
    if not rules.best_first:
        return queue[rest]
    best, at = queue[0], 0
    while 2 * at + 1 < rest:
        below = 2 * at + 1
        below += below + 1 < rest and _is_before(work, queue[below + 1], queue[below])
        if not _is_before(work, queue[below], queue[rest]):
            break
        queue[at], at = queue[below], below
    queue[at] = queue[rest]
    return best


@inline
def _is_before(work: Workspace, a: int, b: int) -> bool:
    gain_a, gain_b = work.nodes[a]["gain"], work.nodes[b]["gain"]
    return gain_a > gain_b * TIE or (gain_a * TIE >= gain_b and a < b)

"""The nodes that wait to be split: a heap by gain if leaves are limited, and otherwise a stack."""

from bagstudy.compiled import inline
from bagstudy.tree.cuts import TIE
from bagstudy.tree.workspace import Parameters, Workspace


@inline
def push(params: Parameters, work: Workspace, at: int, index: int) -> None:
    """Add the node `index` to a queue that holds `at` nodes."""
    while params.best_first and at and _is_before(work, index, work.queue[(at - 1) >> 1]):
        work.queue[at] = work.queue[(at - 1) >> 1]
        at = (at - 1) >> 1
    work.queue[at] = index


@inline
def pop(params: Parameters, work: Workspace, rest: int) -> int:
    """Remove and return the next node. `rest` is the length of the queue afterwards."""
    queue = work.queue
    if not params.best_first:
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
    """Whether node a is split before node b: the larger gain goes first, and in a tie the older node."""
    gain_a, gain_b = work.nodes[a]["gain"], work.nodes[b]["gain"]
    return gain_a > gain_b * TIE or (gain_a * TIE >= gain_b and a < b)

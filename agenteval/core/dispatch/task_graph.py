"""Tasks that need one another. A graph maps each task to those that it needs."""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush

Graph = Mapping[str, Sequence[str]]


def find_cycle(graph: Graph) -> list[str]:
    """Tasks of which each needs the next, ending on the first again. Empty if there is no cycle."""
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []


def running_order(graph: Graph) -> list[str]:
    """Every task after those that it needs, and otherwise as written."""
    names = list(graph)
    rank = {name: index for index, name in enumerate(names)}
    sorter = TopologicalSorter(graph)
    sorter.prepare()
    ready: list[int] = []
    order = []
    while sorter.is_active():
        for name in sorter.get_ready():
            heappush(ready, rank[name])
        order.append(names[heappop(ready)])
        sorter.done(order[-1])
    return order


def upstream(graph: Graph, name: str) -> set[str]:
    """All that a task needs, directly or not."""
    found: set[str] = set()
    waiting = list(graph[name])
    while waiting:
        if (other := waiting.pop()) not in found:
            found.add(other)
            waiting += graph[other]
    return found

"""Orders in which to visit a graph."""

from collections.abc import Callable, Iterable
from typing import TypeVar

Node = TypeVar("Node")


def post_order(roots: Iterable[Node], children: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """Each node that `roots` reach, once, after its children. It does not recurse, so chains may be long."""
    order: list[Node] = []
    seen: set[Node] = set()
    path: list[Node] = []
    pending = [iter(roots)]
    while pending:
        for node in pending[-1]:
            if node not in seen:
                seen.add(node)
                path.append(node)
                pending.append(iter(children(node)))
                break
        else:
            pending.pop()
            if path:
                order.append(path.pop())
    return order

import networkx
from hypothesis import given, settings
from hypothesis import strategies as st

from ircore import Block, Operation, Region
from ircore.dominance import DominatorTree


def region_of(edges):
    blocks = [Block() for _ in edges]
    for block, targets in zip(blocks, edges):
        block.append(Operation("u.branch", successors=[blocks[target] for target in targets]))
    return Region(blocks)


@settings(max_examples=150)
@given(st.randoms(use_true_random=True), st.integers(2, 24))
def test_the_tree_agrees_with_networkx(random, count):
    edges = [random.choices(range(1, count), k=random.choice([1, 2, 2, 3])) for _ in range(count)]
    region = region_of(edges)
    graph = networkx.DiGraph([(block, to) for block in region.blocks for to in block.successors])
    expected = networkx.immediate_dominators(graph, region.blocks[0])
    tree = DominatorTree(region)
    assert tree.parent == expected
    for below in expected:
        chain = [below]
        while chain[-1] in expected:
            chain.append(expected[chain[-1]])
        assert {above for above in region.blocks if tree.dominates(above, below)} == set(chain)


def test_a_long_chain_of_blocks_does_not_recurse():
    region = region_of([[at + 1, 1] for at in range(30_000)] + [[]])
    assert DominatorTree(region).dominates(region.blocks[1], region.blocks[-1])

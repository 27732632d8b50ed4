"""The passes, in the order in which they are tried: those that take most away come first."""

from fuzz.minimiser.draft import Pass
from fuzz.minimiser.passes import attributes, control, deletion, types

STAGES: tuple[tuple[Pass, ...], ...] = (
    (
        deletion.drop_symbols,
        deletion.cut_outer_ops,
        control.unwrap_regions,
        control.collapse_branches,
        control.drop_blocks,
        deletion.cut_inner_ops,
        deletion.cut_inner_nests,
        deletion.drop_channels,
    ),
    (
        control.inline_calls,
        attributes.fold_constants,
        deletion.forward_values,
        deletion.cut_constants,
        deletion.delete_ops,
        deletion.trim_unknown_ops,
        attributes.drop_attributes,
        types.simplify_shapes,
    ),
    (types.simplify_widths, attributes.simplify_attributes),
)
"""A stage runs only when those before it can do no more."""

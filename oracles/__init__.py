"""Judge: dominance, listener notifications, op semantics and refinement."""

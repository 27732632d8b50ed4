"""A campaign: one coordinator that plans and writes, and workers that only compute."""

"""Does the result of a rewrite refine its source?"""

from oracles.refinement.modules import check_modules

__all__ = ["check_modules"]

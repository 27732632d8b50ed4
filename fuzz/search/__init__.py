"""What a campaign tries next, and what it learns from the results."""

from fuzz.search.batch import Batch
from fuzz.search.feedback import Feedback, observe
from fuzz.search.judging import judge_batch
from fuzz.search.search import Search

__all__ = ["Batch", "Feedback", "Search", "judge_batch", "observe"]

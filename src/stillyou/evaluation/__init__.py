"""Data sets, protocols, metrics and reports: how well a method does on people it never saw."""

from stillyou.evaluation.harness import evaluate
from stillyou.evaluation.results import Evaluation
from stillyou.evaluation.score_files import evaluate_scores

__all__ = ["Evaluation", "evaluate", "evaluate_scores"]

"""Scores for the classifiers that count votes."""

from glyphlab.graph.builder import Graph, Value

_FLOOR = 1e-5  # A class without a vote is unlikely, not impossible, and its score stays finite.


def emit_vote_scores(g: Graph, votes: Value) -> Value:
    """Scores whose softmax is each class's share of the (n, classes) votes."""
    return g.op("Log", votes / votes.reduce("Sum", 1) + _FLOOR)

"""Scores from images that the model has not seen."""

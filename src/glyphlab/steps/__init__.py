"""The estimators that recipes name."""

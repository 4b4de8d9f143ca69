"""Classical classifiers."""

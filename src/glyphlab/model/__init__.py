"""The saved model. Nothing here needs a training library."""

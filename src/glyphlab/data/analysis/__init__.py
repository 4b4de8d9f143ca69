"""Facts about a Dataset."""

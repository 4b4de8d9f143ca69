"""Choosing among models: comparing, tuning and spending a time budget."""

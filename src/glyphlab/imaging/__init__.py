"""Decoding pictures, and bringing them to a convention."""

"""Labels and groups, wherever they are written."""

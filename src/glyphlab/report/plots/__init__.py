"""Charts and tiles drawn by Matplotlib. `glyphlab.plots` is their public home."""

"""The plots. `glyphlab.plots` is their public home."""

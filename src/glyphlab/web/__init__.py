"""The page and the HTTP API of `glyphlab serve`."""

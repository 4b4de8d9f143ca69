"""The sections of the page. Each turns the material into blocks, or into none."""

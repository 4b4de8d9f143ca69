"""The sections of the page. Each turns a run into blocks, or into none."""

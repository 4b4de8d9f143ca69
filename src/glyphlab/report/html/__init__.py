"""The page as HTML, with charts that the browser lays out."""

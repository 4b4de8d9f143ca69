"""From a picture of rows of symbols to their text."""

"""Reading with a classifier of single symbols."""

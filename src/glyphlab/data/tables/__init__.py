"""Tables with an image in each row."""

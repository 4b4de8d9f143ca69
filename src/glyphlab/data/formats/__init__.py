"""A reader for each format of images."""

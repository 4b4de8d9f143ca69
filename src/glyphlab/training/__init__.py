"""From labelled images to a measured model."""

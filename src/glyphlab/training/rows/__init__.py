"""From pictures of rows and their texts to a measured row model."""

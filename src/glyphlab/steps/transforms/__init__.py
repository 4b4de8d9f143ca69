"""Steps that turn images or features into other images or features."""

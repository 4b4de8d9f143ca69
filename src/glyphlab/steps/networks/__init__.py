"""Neural networks. They train with PyTorch, and are imported and predict without it."""

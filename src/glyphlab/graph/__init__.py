"""ONNX graphs: building them from fragments, and running them in batches."""

"""Every command and its Python function, on data of many shapes."""

"""Each module here lists its benchmark rows in `ROWS`."""

"""What each chart shows, as plain values. `html` and `plots` each draw those their way."""

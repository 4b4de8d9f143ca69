"""Reading with a row model, whose scores are decoded by CTC."""

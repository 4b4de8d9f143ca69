"""The recipe language and the table of steps."""

"""What a command produced, and the folder that it is saved in."""

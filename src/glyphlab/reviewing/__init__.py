"""What `glyphlab review` shows, keeps and learns. The page itself is in `web`."""

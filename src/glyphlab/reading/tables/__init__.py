"""Finding the cells of tables on a page, and reading or cutting them."""

"""Made-up rows and pages of writing, from which row models and the row detector learn."""

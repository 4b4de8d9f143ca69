from glyphlab.cli import main

main()

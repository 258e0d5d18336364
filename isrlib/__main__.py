from isrlib.cli import main

main()

from latentsig.cli.app import main

main()

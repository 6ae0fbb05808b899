from psurt.cli.main import main

main()

from dirichlet_cli.cli.app import main

main()

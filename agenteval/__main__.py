from agenteval.cli.main import main

main()

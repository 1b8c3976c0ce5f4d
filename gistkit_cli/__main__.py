from gistkit_cli import main

main()

from physassay.cli import main

main()

from kemrp.cli import main

main()

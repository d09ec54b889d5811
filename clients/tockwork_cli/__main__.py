"""python -m tockwork_cli"""

from tockwork_cli.main import main

main(prog_name="tockwork")

"""The `kemrp kg` commands."""

import typer

from kemrp.cli.kg import files, growing, match

commands = typer.Typer(help="Inspect, exchange and grow concept graphs.", no_args_is_help=True)
for module in (files, match, growing):
    commands.add_typer(module.commands)

"""Commands that work from the answers themselves."""

import typer

from trusttrace.api import Engine
from trusttrace.cli.commands import command, show_result

app = typer.Typer()

command(app.command(), Engine.truth)(show_result)
command(app.command(), Engine.allocate, flags={"workers": ["--workers"]})(show_result)

"""Commands that learn from people's labels, and measure."""

import typer

from trusttrace.api import Engine
from trusttrace.cli.commands import command, show_result

app = typer.Typer()

command(app.command(), Engine.train)(show_result)
command(app.command(), Engine.evaluate, positional=["labels"])(show_result)

"""Commands for the managed Neo4j."""

import typer

from trusttrace.api import Engine
from trusttrace.cli.commands import Call, command, show_nothing
from trusttrace.cli.shared import Format, Out

app = typer.Typer()
db_app = typer.Typer(no_args_is_help=True, help="Start, stop, back up or restore the managed Neo4j.")
app.add_typer(db_app, name="db")


@command(db_app.command(), Engine.start)
def start(call: Call, format: Format = None, out: Out = None) -> None:
    from trusttrace.cli.output import show_record

    show_record(call(), format, out)


command(db_app.command(), Engine.stop)(show_nothing)
command(db_app.command(), Engine.backup)(show_nothing)
command(db_app.command(), Engine.restore, flags={"force": ["--force", "--overwrite"]})(show_nothing)

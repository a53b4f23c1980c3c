"""The command that serves agents."""

from typing import Annotated

import typer

from kbc.cli.running import open_base


def mcp(
    context: typer.Context,
    read_only: Annotated[bool, typer.Option("--read-only", help="Offer only the tools that change nothing.")] = False,
) -> None:
    """Serve the base to an agent, over MCP on standard input and output."""
    from kbc.mcp.server import create_server

    create_server(open_base(context), read_only).run("stdio")

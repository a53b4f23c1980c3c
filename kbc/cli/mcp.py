"""The command that serves agents."""

import os
from typing import Annotated

import typer

from kbc.cli.running import open_base
from kbc.clients.known import MODEL_VARIABLES, is_unfilled_reference


def mcp(
    context: typer.Context,
    read_only: Annotated[bool, typer.Option("--read-only", help="Offer only the tools that change nothing.")] = False,
) -> None:
    """Serve the base to an agent, over MCP on standard input and output."""
    from kbc.mcp.server import create_server

    for name in MODEL_VARIABLES:
        if is_unfilled_reference(os.environ.get(name, "")):
            del os.environ[name]
    create_server(open_base(context), read_only).run("stdio")

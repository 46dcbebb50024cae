"""`kemrp serve` and `kemrp mcp`."""

import os
import signal
import socket
from importlib.resources import files
from typing import Annotated, Any

import typer

from kemrp.cli import options
from kemrp.cli.terminal import no_passing_lines
from kemrp.core.errors import InputError
from kemrp.core.extras import require_extra

commands = typer.Typer()

_TRACING = ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2")


@commands.command()
@options.with_settings(options.SOLVING)
def serve(
    given: options.Given,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 2024,
    host: Annotated[str, typer.Option(help="The address to listen on. The server asks for no password.")] = "127.0.0.1",
    jobs: Annotated[int, typer.Option(min=1, help="Problems solved at once.")] = 4,
    models: Annotated[
        str | None, typer.Option(help="The models that a run may choose, separated by commas.", rich_help_panel="Model")
    ] = None,
) -> None:
    """Serve the workflow with `langgraph dev`, for Studio and the LangGraph SDK. Needs the extra `server`.

    Example: kemrp serve --model deepseek
    """
    require_extra("server", "The LangGraph server")
    _check_address(host, port)
    _export(**given, models=models)
    os.umask(0o077)  # The server saves its threads, which hold users' text.
    os.environ.setdefault("LANGGRAPH_CLI_NO_ANALYTICS", "1")
    os.environ.setdefault("LANGGRAPH_NO_VERSION_CHECK", "true")
    if not any(map(os.environ.get, _TRACING)):  # The server would take a LangSmith key alone as a wish to be traced.
        os.environ["LANGSMITH_TRACING"] = "false"

    from langgraph_cli.cli import cli

    arguments = ["dev", "--no-browser", "--no-reload", "--config", files("kemrp") / "graph" / "server.json"]
    arguments += ["--host", host, "--port", port, "--n-jobs-per-worker", jobs]
    # The server saves its threads on Ctrl-C and raises the signal again. Python's handler would wait for the model.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with no_passing_lines():
        cli.main(list(map(str, arguments)), prog_name="langgraph")


@commands.command()
@options.with_settings(options.SOLVING)
def mcp(given: options.Given) -> None:
    """Offer solving, concept search, checking and diagnosis to an MCP client, over standard input and output.

    Example, as the command in the client's settings: kemrp mcp --model deepseek
    """
    import asyncio

    from kemrp.agents.mcp_server import mcp_server, serve_and_exit
    from kemrp.solver import Solver

    server = mcp_server(Solver(**given), finder=Solver(**given | {"mode": "fast"}))
    with no_passing_lines():
        asyncio.run(serve_and_exit(server))


def _check_address(host: str, port: int) -> None:
    """Where the port is taken, the server would move to another, and clients would reach a stranger."""
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise InputError(f"Cannot listen on {host}:{port} ({cause}): choose another --port or --host.") from None


def _export(**given: Any) -> None:
    """Check the settings now, not at the first run, and put them where the served graph reads them."""
    from kemrp.core.settings import Settings
    from kemrp.models.providers import choose_model
    from kemrp.nodes.modes import mode_named
    from kemrp.nodes.resources import Resources

    settings = (resources := Resources(Settings.read(**given))).settings
    for name in settings.offered_models:
        choose_model(resources.with_model(name).settings)
    mode_named(settings.mode)
    # The address that this model really uses: KEMRP_BASE_URL may belong to the KEMRP_MODEL that an option replaces.
    given["base_url"] = choose_model(settings).base_url if settings.model else None
    os.environ.update({f"KEMRP_{name.upper()}": str(value) for name, value in given.items() if value is not None})

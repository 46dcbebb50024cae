"""`kemrp show` and `kemrp web`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from kemrp.cli import options
from kemrp.cli.outputs import claim, save
from kemrp.cli.terminal import no_passing_lines, say
from kemrp.core.errors import InputError

commands = typer.Typer()


@commands.command()
def show(
    trace: Annotated[Path, typer.Argument(help="A file that `kemrp solve --trace` wrote.")],
    html: Annotated[Path | None, typer.Option("--html", help="Write the page here, and open no browser.")] = None,
    pupils: options.Pupils = None,
    problem_id: Annotated[str | None, typer.Option("--id", help="Show only this problem of a worksheet.")] = None,
    force: options.Force = False,
) -> None:
    """Open a saved trace as a page. No model is needed.

    Example: kemrp show run.json
    """
    import tempfile

    from kemrp.core.io.files import write_file
    from kemrp.pages.rendering import pupils_page, saved_page
    from kemrp.traces.spans import read_traces

    claim({"--html": html, "--pupils": pupils}, [trace], force=force)
    traces = [each for each in read_traces(trace) if problem_id in (None, each.id)]
    if not traces:
        raise InputError(f"{trace} has no problem with the id {problem_id!r}.")
    page = html or Path(tempfile.mkdtemp(prefix="kemrp-")) / f"{trace.stem}.html"
    save(
        (page, lambda path: write_file(path, saved_page(traces, trace.stem))),
        (pupils, lambda path: write_file(path, pupils_page(traces, trace.stem if len(traces) > 1 else ""))),
    )
    say(str(page))
    if html is None:
        _open_browser(page.as_uri())


@commands.command()
@options.with_settings(options.SOLVING)
def web(
    given: options.Given,
    port: Annotated[int, typer.Option("--port", min=0, max=65_535, help="0 takes any free port.")] = 8765,
    browser: Annotated[bool, typer.Option("--browser/--no-browser", help="Open the page in a browser.")] = True,
    classroom: Annotated[
        bool, typer.Option("--classroom", help="Let pupils on your network use Solve and Check my working.")
    ] = False,
) -> None:
    """Solve problems, keep worksheets and mark classes in a browser. The address that it prints is the teacher's.

    Example: kemrp web --model deepseek
    """
    import socket

    import uvicorn

    from kemrp.classroom.book.database import Book
    from kemrp.core.settings import Settings
    from kemrp.models.providers import choose_model
    from kemrp.pages.site.access import network_addresses, teachers_token
    from kemrp.pages.site.routes import site
    from kemrp.solver import Solver

    choose_model(Settings.read(**given))  # A missing key is reported now, not at the first problem.
    pages = site(Solver(**given), classroom)
    try:
        listener = socket.create_server(("0.0.0.0" if classroom else "127.0.0.1", port))
    except OSError:
        raise InputError(f"Port {port} is in use or not allowed: choose another with --port.") from None
    port = listener.getsockname()[1]
    say(address := f"http://127.0.0.1:{port}/?token={teachers_token(Book())}")
    for host in network_addresses() if classroom else ():
        say(f"For pupils: http://{host}:{port}/")
    say("The first address opens the class book: keep it to yourself. Press Ctrl-C to stop.", err=True)
    if browser:
        _open_browser(address)
    config = uvicorn.Config(pages, lifespan="off", ws="none", log_level="critical", timeout_graceful_shutdown=0)
    with no_passing_lines():
        uvicorn.Server(config).run([listener])


def _open_browser(address: str) -> None:
    import threading
    import webbrowser

    if sys.stdout.isatty():  # Some browsers hold the call until they are closed.
        threading.Thread(target=webbrowser.open, args=(address,)).start()

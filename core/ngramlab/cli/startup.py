"""What a command needs before it does any work."""

from collections.abc import Iterable
from pathlib import Path

import click

from ngramlab.lazy import pa
from ngramlab.probing import hidden


def load_plugins(files: Iterable[Path]) -> None:
    from ngramlab.registry import installed, load_plugin

    for origin, why in installed().broken.items():
        click.echo(f"warning: the plugin {origin} did not load: {why}", err=True)
    for file in files:
        load_plugin(file)


def load_arrow() -> None:
    # Arrow looks for pandas once, when it makes its first array, and the import would take longer
    # than a small job. A plugin can still import pandas.
    with hidden("pandas"):
        pa.array([""])

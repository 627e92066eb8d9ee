"""What a command needs before it does any work."""

from collections.abc import Iterable
from pathlib import Path

import click


def load_plugins(files: Iterable[Path]) -> None:
    from ngramlab.registry import installed, load_plugin

    for origin, why in installed().broken.items():
        click.echo(f"warning: the plugin {origin} did not load: {why}", err=True)
    for file in files:
        load_plugin(file)

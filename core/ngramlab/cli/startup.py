"""What every command that does any work needs first."""

from collections.abc import Iterable
from pathlib import Path

import click
import pyarrow as pa

from ngramlab.probing import hidden
from ngramlab.registry import installed, load_plugin


def start(plugin_files: Iterable[Path]) -> None:
    for origin, why in installed().broken.items():
        click.echo(f"warning: the plugin {origin} did not load: {why}", err=True)
    for file in plugin_files:
        load_plugin(file)
    # Arrow looks for pandas once, when it makes its first array, and the import would take longer
    # than a small job. A plugin can still import pandas.
    with hidden("pandas"):
        pa.array([""])

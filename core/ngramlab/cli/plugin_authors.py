"""The commands for those who write a plugin: `plugins check` and `plugins new`."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ngramlab.cli.options import PATH, ComponentName, output_option, plugin_option, setting
from ngramlab.plugin.scaffold import KINDS, TEMPLATES, write_package

if TYPE_CHECKING:
    from ngramlab.plugin.component import Component


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--kind", type=click.Choice(KINDS), help="Check only components of this kind.")
@click.option(
    "--sample",
    "samples",
    type=PATH,
    multiple=True,
    help="A small file for a reader, or more text for other kinds. Repeatable.",
)
@setting(
    "--language",
    type=ComponentName("language"),
    help="The language of the words to try.  [default: en]",
)
@setting(
    "--lexicons",
    type=ComponentName("lexicon"),
    metavar="MAPPING",
    help="The lexicons for filters, outcomes and analyses, written as in a spec.",
)
@plugin_option
def check(names: tuple[str, ...], kind: str | None, **trial: Any) -> None:
    """Run the conformance checks: on each NAME, else on each --plugin, else on all installed.

    A NAME may be a mapping with settings, as in a spec. The exit status is 1 if a check fails,
    and 2 if a component that you chose lacks the settings or samples to be checked.

    \b
    Example:
      ngramlab plugins check witten-bell '{type: ngram, order: 2}'
    """
    from ngramlab.plugin.registry import installed
    from ngramlab.testing import run_checks

    registry = installed()
    chosen = [component for name in names for component in _named(name, kind)]
    chosen = chosen or [c for c in registry.components(kind) if registry.origin(c).endswith(".py")]
    statuses: Counter[str] = Counter(failed=0 if chosen else len(registry.broken))
    for component in chosen or registry.components(kind):
        results = run_checks(component, **trial)
        status = results[-1].status
        statuses[status] += 1
        click.echo(f"{component.kind} {component.name}: {status}")
        for result in results:
            if chosen or result.status != "passed":
                click.echo("  " + str(result).replace("\n", "\n  "))
    click.echo(", ".join(f"{statuses[s]} {s}" for s in ("passed", "failed", "skipped")))
    if statuses["failed"]:
        raise click.exceptions.Exit(1)
    if chosen and statuses["skipped"]:
        raise click.exceptions.Exit(2)


def _named(given: str, kind: str | None) -> list[Component | type[Component]]:
    """Return the components of this name: classes, or an instance if settings are given."""
    from ngramlab.errors import InputError, did_you_mean
    from ngramlab.plugin.registry import installed
    from ngramlab.spec.yaml_text import parse_yaml
    from ngramlab.testing.settings import with_settings

    settings = parse_yaml(given, "NAME").data if ":" in given else {"type": given}
    name = str(settings.pop("type", "") if isinstance(settings, dict) else given).lower()
    offered = [(n.lower(), c) for c in installed().components(kind) for n in (c.name, *c.aliases)]
    found = list(dict.fromkeys(c for known, c in offered if known == name))
    if not found:
        fix = f"{did_you_mean(name, dict(offered))} Install its package, or use --plugin FILE.py."
        raise InputError(f"there is no {kind or 'component'} `{name or given}`", fix=fix)
    if settings and len(found) > 1:
        kinds = " and ".join(component.kind for component in found)
        raise InputError(f"`{name}` names a {kinds}", fix="choose one with --kind.")
    return [with_settings(c, settings) if settings else c for c in found]


@click.command()
@click.argument("kind", type=click.Choice(list(TEMPLATES), case_sensitive=False), metavar="KIND")
@click.argument("name")
@output_option("A new or empty folder for it.  [default: ngramlab-NAME]", metavar="DIR")
def new(kind: str, name: str, output: Path | None) -> None:
    """Write an installable package with a working component, a test and a README.

    KIND is predictor, language-model, analysis, smoother, language, tokenizer, reader, lexicon,
    filter, outcome or executor.

    \b
    Example:
      ngramlab plugins new smoother dirichlet
    """
    files = write_package(kind, name, output)
    click.echo("\n".join(f"Wrote {file}" for file in files))
    click.echo("Its README.md says how to install, test and run it.")

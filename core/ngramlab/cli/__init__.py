"""The command line: a thin shell over `ngramlab.api`.

`--help` imports every command's module, so those import the library inside their functions.
"""

import os
from typing import Any

import click

from ngramlab import __version__
from ngramlab.cli.display import terminal
from ngramlab.cli.failures import explained
from ngramlab.cli.lazy_group import LazyGroup
from ngramlab.errors import Advice, InputError
from ngramlab.own_process import collect_garbage_rarely


class _Program(LazyGroup):
    """The `ngramlab` command, which shows progress and turns errors into messages."""

    def main(self, *arguments: Any, **settings: Any) -> Any:
        # On Windows click would expand even quoted globs, and words such as `?` or `*`.
        return super().main(*arguments, **{"windows_expand_args": False, **settings})

    def invoke(self, ctx: click.Context) -> Any:
        with explained(), terminal():
            try:
                return super().invoke(ctx)
            except InputError as error:
                command = self.get_command(ctx, ctx.invoked_subcommand or "")
                if command and isinstance(error.fix, Advice):  # Name flags, not a spec's keys.
                    flags = [one for one in command.params if isinstance(one, click.Option)]
                    error.fix = error.fix.spelt({str(one.name): one.opts[-1] for one in flags})
                raise


@click.group(
    "ngramlab",
    cls=_Program,
    modules={
        "demo": "starting",
        "init": "starting",
        "check": "experiments",
        "run": "experiments",
        "compare": "experiments",
        "words": "corpora",
        "explain": "corpora",
        "count": "corpora",
        "ngrams": "ngram_tables",
        "correlate": "correlations",
        "regress": "regressions",
        "train": "training",
        "score": "scoring",
        "mix": "mixing",
        "convert": "converting",
        "plugins": "installation",
        "schema": "installation",
        "cache": "installation",
    },
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="ngramlab")
def main() -> None:
    """Does surprisal in context predict word length better than frequency?

    \b
    Example:
      ngramlab demo

    \b
    Shell completion (or zsh_source; for fish, pipe fish_source to `source`):
      eval "$(_NGRAMLAB_COMPLETE=bash_source ngramlab)"
    """
    # The workers are our own threads, so numpy need start none.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_garbage_rarely()

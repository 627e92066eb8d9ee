"""`convert`: rewrites a model as ARPA, or as an exact or compact model file."""

from __future__ import annotations

from pathlib import Path
from typing import Unpack

from ngramlab.api.opening import pipes_as_files
from ngramlab.api.settings import File, Limits, TextSettings, as_resources
from ngramlab.api.training import load_model


def convert(
    model: File,
    output: File,
    *,
    compact: bool | None = None,
    encoding: str | None = None,
    resources: Limits = None,
    **settings: Unpack[TextSettings],
) -> None:
    """Write a model file or ARPA file in another form, within the memory of ``resources``.

    ``output`` is ARPA if it ends in .arpa or .arpa.gz or is `-`, and otherwise a model file, which
    is compact with ``compact``. ``encoding`` is that of an ARPA ``model``. The other settings say
    how text is to be read for the model, and are saved with it. ``model`` may be a pipe or `-`.
    """
    from ngramlab.io.output import check_output
    from ngramlab.lm.model_file import MODEL
    from ngramlab.lm.saving import check_form

    check_form(Path(output), compact)
    check_output(output, MODEL, [Path(model)])
    limits = as_resources(resources)
    with pipes_as_files([Path(model)], limits) as [file]:
        loaded = load_model(file, encoding=encoding, resources=limits, **settings)
        loaded.save(output, compact=compact, resources=limits)

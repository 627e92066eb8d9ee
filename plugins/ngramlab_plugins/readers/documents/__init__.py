"""Readers of running text, from plain files to TEI."""

import ngramlab
from ngramlab_plugins.readers.documents.plain import Lines, Text


@ngramlab.hookimpl
def ngramlab_components() -> list[type[ngramlab.Component]]:
    return [Text, Lines]

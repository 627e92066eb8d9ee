"""Readers of formats with a row per line: annotated corpora and count files."""

import ngramlab
from ngramlab_plugins.readers.columns.conllu import Conllu
from ngramlab_plugins.readers.columns.dereko import Dereko
from ngramlab_plugins.readers.columns.derekogram import Derekogram
from ngramlab_plugins.readers.columns.google_books import GoogleBooks
from ngramlab_plugins.readers.columns.srilm import Srilm
from ngramlab_plugins.readers.columns.vertical import Vertical
from ngramlab_plugins.readers.columns.web1t import Web1T


@ngramlab.hookimpl
def ngramlab_components() -> list[type[ngramlab.Component]]:
    return [Conllu, Vertical, Dereko, Derekogram, Web1T, GoogleBooks, Srilm]

"""Languages and tokenisers."""

import ngramlab
from ngramlab_plugins.languages.generic import Generic
from ngramlab_plugins.languages.whitespace import Whitespace


@ngramlab.hookimpl
def ngramlab_components() -> list[type[ngramlab.Component]]:
    return [Generic, Whitespace]

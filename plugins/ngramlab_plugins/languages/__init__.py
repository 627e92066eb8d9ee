"""Languages and tokenisers."""

import ngramlab
from ngramlab_plugins.languages.characters import Characters
from ngramlab_plugins.languages.english import English
from ngramlab_plugins.languages.generic import Generic
from ngramlab_plugins.languages.german import German
from ngramlab_plugins.languages.germanic import Dutch, Swedish
from ngramlab_plugins.languages.romance import French, Italian, Portuguese, Romanian, Spanish
from ngramlab_plugins.languages.slavic import Czech, Polish, Russian, Ukrainian
from ngramlab_plugins.languages.spacy_tokenizer import Spacy
from ngramlab_plugins.languages.turkish import Turkish
from ngramlab_plugins.languages.uralic import Finnish, Hungarian
from ngramlab_plugins.languages.whitespace import Whitespace


@ngramlab.hookimpl
def ngramlab_components() -> list[type[ngramlab.Component]]:
    return [
        Generic,
        Czech,
        Dutch,
        English,
        Finnish,
        French,
        German,
        Hungarian,
        Italian,
        Polish,
        Portuguese,
        Romanian,
        Russian,
        Spanish,
        Swedish,
        Turkish,
        Ukrainian,
        Whitespace,
        Characters,
        Spacy,
    ]

"""The built-in word filters, which decide what words enter an analysis."""

import ngramlab
from ngramlab_plugins.filters.hunspell import Hunspell
from ngramlab_plugins.filters.known import Dictionary, Phonetic
from ngramlab_plugins.filters.lemma_list import LemmaList
from ngramlab_plugins.filters.ordinary import OrdinaryWords
from ngramlab_plugins.filters.spelling import NoNumerals, Pattern
from ngramlab_plugins.filters.word_class import WordClass
from ngramlab_plugins.filters.word_list import WordList


@ngramlab.hookimpl
def ngramlab_components() -> list[type[ngramlab.Component]]:
    return [
        OrdinaryWords,
        WordClass,
        Dictionary,
        NoNumerals,
        Pattern,
        WordList,
        LemmaList,
        Phonetic,
        Hunspell,
    ]

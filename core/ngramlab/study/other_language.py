"""Notices a corpus that is in another language than its spec says, by its commonest words."""

from typing import cast

import numpy as np

from ngramlab.plugin.language import Language
from ngramlab.plugin.registry import installed
from ngramlab.plugin.word_values import BATCH_WORDS, WordValues

#: So many of a corpus's commonest words are looked at.
_LOOKED_AT = 100
#: Another language must have this share of its commonest words among them, and lead by so much.
#: Related languages have many of these words in common.
_LEAST_SHARE, _LEAST_LEAD = 0.8, 0.3


def other_language(stated: Language, frequencies: WordValues) -> list[str]:
    """Return a warning if an installed language fits the corpus far better than the stated one."""
    if not stated.commonest_words:
        return []
    # Words are numbered by their frequency in the whole corpus, of which this may be a group.
    rows = np.argsort(frequencies.columns.count[:BATCH_WORDS], kind="stable")[-_LOOKED_AT:]
    found = {word.lower() for word in frequencies.forms(rows).to_pylist()}

    def share(language: Language | type[Language]) -> float:
        own = language.commonest_words.split()
        return len(found.intersection(own)) / len(own) if own else 0

    best = max(cast(list[type[Language]], installed().components(Language.kind)), key=share)
    if share(best) < _LEAST_SHARE or round(share(best) - share(stated), 9) < _LEAST_LEAD:
        return []
    return [
        f"The language is set to `{stated.name}`, but the commonest words look like "
        f"{best.display_name or best.name}. The language decides what a token is, and which words "
        f"pass the filters. If the text is in that language, write `language: {best.name}`."
    ]

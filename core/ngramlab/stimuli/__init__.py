"""Tables of stimuli or reading times, in which a row is a word or a region of an item.

This package puts the rows into reading order, and brings values back to the user's rows. It knows
no kind of model. Plugins may use it; it loads numpy and Arrow, so they import it where it is used.
"""

from ngramlab.stimuli.bare_words import INVISIBLE, BareWords
from ngramlab.stimuli.clause_ends import ends_clause
from ngramlab.stimuli.ordering import ordered_regions
from ngramlab.stimuli.regions import Regions

__all__ = ["INVISIBLE", "BareWords", "Regions", "ends_clause", "ordered_regions"]

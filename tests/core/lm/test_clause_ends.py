"""Which regions end a clause. The expected values follow from each language's orthography."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from numpy.testing import assert_array_equal

import ngramlab
from ngramlab.io.tables import Table
from ngramlab.stimuli import ends_clause, ordered_regions
from support.experiments import offering


def marks(items, language):
    rows = [
        {"item": str(item), "position": position, "text": text}
        for item, texts in enumerate(items)
        for position, text in enumerate(texts, 1)
    ]
    table = Table(pa.Table.from_pylist(rows), "stimuli")
    regions = ordered_regions(table, "text", ["item"], "position")
    return ends_clause(regions, ngramlab.Language.model_validate(language)).tolist()


@pytest.mark.parametrize(
    ("language", "ending", "others"),
    [
        ("en", ["end.", "so,", "him;", "him:", "why?", "no!", "1990.", "I."], ["word", "3.5"]),
        ("en", ['said."', "(so).", "so.)", "“no”,", "90%."], ["90%", "girls'", '"light"', "(so)"]),
        ("en", ["etc.,", "Mr.?", "Mr. Lee."], ["Mr.", "(Mrs.", "U.S.", "e.g.", "so, Dr.", "a, b"]),
        ("en", ["so—", "so--", "-", "so -", "so…", "so...", ".", "so ,"], ["pre-", "&", "and/"]),
        ("en", ["end.\N{ZERO WIDTH SPACE}"], ["Mr.\N{ZERO WIDTH SPACE}"]),
        ("de", ["Ende.", "sagte,“"], ["z.B.", "bzw.", "3.", "„Haus“"]),
        ("fr", ["fin.\N{NO-BREAK SPACE}»", "quoi\N{NARROW NO-BREAK SPACE}?"], ["l'", "mot »"]),
        ("generic", ["了。", "了，", "है।", "لماذا؟", "كتاب،", "είναι·"], ["「本」", "है"]),
    ],
)
def test_only_the_marks_of_clauses_count(language, ending, others):
    expected = [1] * len(ending) + [0] * len(others) + [0]
    assert marks([[*ending, *others, "last"]], language) == expected


def test_an_abbreviation_ends_its_item_and_an_empty_region_has_no_value():
    items = [["Mr.", None, "etc.", None], ["Mr.", "etc."], ["90%"]]
    assert_array_equal(marks(items, "en"), [0, np.nan, 1, np.nan, 0, 1, 0])


class Uncut(ngramlab.Language):
    """A language whose words keep all their punctuation."""

    name = "uncut"

    def tokenize(self, chunks):
        return pc.utf8_split_whitespace(chunks)


def test_a_language_that_cuts_off_no_dot_has_no_abbreviations():
    with offering(Uncut):
        assert marks([["end.", "Mr.", "Lee"]], "uncut") == [1, 1, 0]

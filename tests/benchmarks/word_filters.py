"""Measure `ordinary-words` and other means of choosing words, against Hunspell.

    python tests/benchmarks/word_filters.py de=german/ fr=french/ --tagged novels.conllu
    python tests/benchmarks/word_filters.py --long-words fi pt tr

It needs Debian's `hunspell` and the dictionaries named in DICTIONARIES. The figures are in
docs/reference/word-filters.md.
"""

import argparse
import os
import subprocess
from collections import Counter

import numpy as np
import pyarrow.compute as pc
import wordfreq
from simplemma import is_known
from xopen import xopen

import ngramlab
from ngramlab.api.opening import open_with_models
from ngramlab.corpus.markers import FIRST_WORD_ID
from ngramlab.native.strings import as_strings
from ngramlab_plugins.languages.lemmatizer import Lemmatizer

DICTIONARIES = {"de": "de_DE", "en": "en_GB,en_US", "fr": "fr", "pl": "pl_PL", "uk": "uk_UA"}
#: The first length of each band of lengths.
BANDS = (1, 5, 9, 13, 15, 17, 19)
TYPES, COMMONEST, NAMES_AMONG = 100_000, 1000, 10_000


def commonest_words(code, path):
    """Read a corpus, and return its most frequent tokens as filters see them."""
    opening = open_with_models([path], None, "ml", None, {"language": code, "order": 1})
    with opening as (_, corpus, _):
        ids = np.arange(FIRST_WORD_ID, min(corpus.ids, FIRST_WORD_ID + TYPES))
        counts = np.ones(len(ids), np.int64)  # No filter looks at them.
        forms, capitals = corpus.forms(ids), corpus.capitals(ids)
        return ngramlab.Words(forms, counts, corpus.language, capitals=capitals)


def accepted(code, forms):
    """Tell which forms Hunspell accepts. It would pass over digits, marks and other scripts."""
    language = ngramlab.Language.model_validate(code)
    has_script = pc.match_substring_regex(forms, rf"^\p{{{language.script}}}[^\d.]*$")
    rejected = subprocess.run(
        ["hunspell", "-i", "utf-8", "-d", DICTIONARIES[code], "-L"],
        input="\n".join(forms) + "\n",
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"LC_ALL": "C.UTF-8"},
        check=True,
    ).stdout
    rejected = set(rejected.split("\n"))
    return np.array([form not in rejected for form in forms]) & np.asarray(has_script)


def means(code, words):
    """Return what each means keeps."""

    def kept_by(**settings):
        return ngramlab.WordFilter.model_validate(settings).keep(words)

    forms, letters = words.forms.to_pylist(), kept_by(type="ordinary-words", keep_names=True)
    listed = wordfreq.get_frequency_dict(code)
    return {
        "ordinary-words": kept_by(type="ordinary-words"),
        "letters alone": letters,
        "simplemma": letters & [is_known(form, code) for form in forms],
        "wordfreq": letters & [form.casefold() in listed for form in forms],
        "dictionary": kept_by(type="dictionary"),
    }


def by_length(forms, kept):
    band = np.digitize([len(form) for form in forms], BANDS) - 1
    shares = (kept[band == number] for number in range(len(BANDS)))
    return "  ".join(f"{s.mean():6.1%}" if len(s) >= 20 else "     -" for s in shares)


def tagged_names(path):
    """Return the lower-cased forms that a CoNLL-U file mostly tags as proper nouns."""
    votes = Counter()
    with xopen(path, encoding="utf-8", threads=0) as lines:
        for cells in (line.split("\t") for line in lines if line[0].isdigit()):
            votes[cells[1].lower()] += 1 if cells[3] == "PROPN" else -1
    return {form for form, balance in votes.items() if balance > 0}


def measure(code, path, tagged=None):
    words = commonest_words(code, path)
    forms = np.array(words.forms.to_pylist(), object)
    in_lower_case = accepted(code, list(forms))
    with_capital = accepted(code, [form.capitalize() for form in forms])
    is_name, is_word = with_capital & ~in_lower_case, in_lower_case
    if code == "de":  # Hunspell does not tell nouns from names, so only a tagger's are left out.
        names = tagged_names(tagged) if tagged else set()
        is_name = np.array([form in names for form in forms]) & ~in_lower_case
        is_word = with_capital & ~is_name
    commonest = np.flatnonzero(is_word)[:COMMONEST]
    names = np.flatnonzero(is_name[:NAMES_AMONG])
    print(f"\n{code}: {is_word.sum():,} words, {len(names):,} of {is_name.sum():,} names")
    print(f"{'':15}commonest  names: common, all  by length, from {BANDS}")
    for name, kept in means(code, words).items():
        through = f"{kept[names].mean():6.1%} {kept[is_name].mean():6.1%}" if len(names) else "-"
        lengths = by_length(forms[is_word], kept[is_word])
        print(f"{name:15} {kept[commonest].mean():6.1%}  {through}  {lengths}")
        if name in ("ordinary-words", "dictionary"):
            print("    lost:", *forms[commonest][~kept[commonest]])


def measure_long_words(code):
    """Show how much of wordfreq's list has a lemma, without the help of that list."""
    forms = [form for form in wordfreq.top_n_list(code, TYPES) if form.isalpha()]
    found = Lemmatizer(ngramlab.Language.model_validate(code)).analysed(as_strings(forms))
    print(f"\n{code}: by length, from {BANDS}")
    print("simplemma ", by_length(forms, np.array([is_known(form, code) for form in forms])))
    print("lemmatiser", by_length(forms, found.has_any(len(forms))))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", metavar="LANGUAGE=PATH")
    parser.add_argument("--tagged", metavar="FILE", help="CoNLL-U that tells German names")
    parser.add_argument("--long-words", nargs="+", default=[], metavar="LANGUAGE")
    arguments = parser.parse_args()
    for corpus in arguments.corpora:
        measure(*corpus.split("=", 1), arguments.tagged)
    for code in arguments.long_words:
        measure_long_words(code)

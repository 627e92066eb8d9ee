"""Measure the German tokeniser and the German and English syllable rules.

    python tests/benchmarks/accuracy.py --korap de_pud.txt de_pud.korap-tokens.txt \
        --wikipron deu_latn_broad.tsv --cmudict cmudict.dict

docs/reference/tokenisation.md says where the files come from. Each option may be left out.
"""

import argparse
import random
import unicodedata
from itertools import accumulate
from pathlib import Path

import pyarrow as pa

import ngramlab

IPA_VOWELS = set("aeiouyæøœɐɑɒɔəɘɛɜɤɨɪɯɵɶʉʊʌʏ")
NON_SYLLABIC, SYLLABIC = "\u032f", "\u0329"


def lines(path):
    return Path(path).read_text(encoding="utf-8").splitlines()


def spans(tokens):
    """Give each token's start and end in the text without its white space."""
    ends = list(accumulate(map(len, tokens)))
    return set(zip([0, *ends], ends, strict=False))


def span_f1(text, reference):
    chunks = pa.array(unicodedata.normalize("NFC", " ".join(lines(text))).split(" "))
    german = ngramlab.Language.model_validate({"type": "de", "as_typed": True})
    ours = german.tokenize(chunks).flatten().to_pylist()
    theirs = [token for token in lines(reference) if token]
    if "".join(ours) != "".join(theirs):
        raise SystemExit("The two files do not hold the same text.")
    return 2 * len(spans(ours) & spans(theirs)) / (len(ours) + len(theirs)), len(theirs)


def is_nucleus(segment):
    segment = unicodedata.normalize("NFD", segment)
    return SYLLABIC in segment or (segment[0] in IPA_VOWELS and NON_SYLLABIC not in segment)


def wikipron(path):
    for line in lines(path):
        word, phones = line.split("\t")
        yield word, sum(map(is_nucleus, phones.split()))


def cmudict(path):
    # Later variants, written word(2), fall out with the other entries that are not letters.
    for line in lines(path):
        word, *phones = line.partition(" #")[0].split()
        yield word, sum(phone[-1].isdigit() for phone in phones)


def halves(entries):
    """Deal the words, each with its first pronunciation, into a tuning and a held-out half."""
    first = {}
    for word, syllables in entries:
        if word.isalpha():
            first.setdefault(word.lower(), syllables)
    words = sorted(first.items())
    random.Random(1).shuffle(words)
    return {"tuning": dict(words[::2]), "held-out": dict(words[1::2])}


def accuracy(language, expected):
    """Give the share of words counted exactly right; a word left without a count is wrong."""
    counted = ngramlab.Language.model_validate(language).syllables(pa.array(list(expected)))
    return (counted == list(expected.values())).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--korap", nargs=2, metavar=("TEXT", "TOKENS"))
    parser.add_argument("--wikipron", metavar="TSV")
    parser.add_argument("--cmudict", metavar="DICT")
    given = parser.parse_args()
    if given.korap:
        print("de tokens: span F1 {:.4f} on {:,} tokens".format(*span_f1(*given.korap)))
    for language, read, path in ("de", wikipron, given.wikipron), ("en", cmudict, given.cmudict):
        for half, words in halves(read(path)).items() if path else ():
            share = accuracy(language, words)
            print(f"{language} syllables, {half} half: {share:.1%} of {len(words):,} words")


if __name__ == "__main__":
    main()

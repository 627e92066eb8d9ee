"""Recognises text in scripts that put no spaces between words."""

from __future__ import annotations

import ngramlab
from ngramlab.lazy import Ints, np, pa, pc

#: Words of Chinese average under 2 characters and those of Thai about 5; their clauses are longer.
LONGEST_MEAN_WORD = 10
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"


def refuse_unspaced(forms: pa.Array, counts: Ints, *, longer_than: float = 0) -> None:
    """Refuse a corpus whose letters are mostly in tokens of such scripts.

    It passes if those tokens average no more than ``longer_than`` characters.
    """
    unspaced = pc.match_substring_regex(forms, _UNSPACED).to_numpy(zero_copy_only=False)
    if not unspaced.any():
        return
    is_word = pc.match_substring_regex(forms, r"\pL").to_numpy(zero_copy_only=False)
    characters = pc.utf8_length(forms).to_numpy() * counts.astype(np.float64)
    affected = characters[unspaced].sum()
    mostly = 2 * affected > characters[is_word | unspaced].sum()
    if mostly and affected > longer_than * counts[unspaced].sum():
        example = forms[int(np.argmax(characters * unspaced))].as_py()[:30]
        raise ngramlab.InputError(
            "most of the corpus is in a script without spaces between words, so whole clauses "
            f"would be counted as words (such as `{example}`)",
            fix="let spaCy find the words, with `tokenizer: {type: spacy, language: zh}` (or ja, "
            "th), or put spaces between the words and set `tokenizer: whitespace`.",
        )

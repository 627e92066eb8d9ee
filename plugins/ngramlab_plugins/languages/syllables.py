"""Counts syllables from spelling."""

from __future__ import annotations

from dataclasses import dataclass

from ngramlab.lazy import Floats, np, pa, pc
from ngramlab.native.strings import as_strings, rewrite

#: The vowel letters of the Latin script, so that loans such as café count in every language.
VOWELS = "aeiouyàáâãäåæèéêëìíîïòóôõöøùúûüýÿāăąēėęěīįıōőœūůűų"
_NUCLEUS_MARK = "•"
# Longer strings are no words, and the rules take more than linear time on them.
_LONGEST_WORD = 100


@dataclass(frozen=True)
class Syllables:
    """A language's rules for counting syllables from spelling.

    They are patterns of ``regex``, in which V stands for a vowel letter and C for any other letter.

    >>> Syllables(diphthongs="au|ei").count(pa.array(["auto", "museum", "3d"])).tolist()
    [2.0, 3.0, nan]
    """

    #: Letters that make one syllable together. Each other vowel letter makes its own.
    diphthongs: str | None = None
    #: Replacements, made in order before counting, that drop silent vowels and part spoken ones.
    respellings: tuple[tuple[str, str], ...] = ()
    #: The words that truly have no syllable. Others without a vowel are abbreviations: unknown.
    vowelless: tuple[str, ...] = ()
    vowels: str = VOWELS
    script: str = "Latin"

    def count(self, forms: pa.Array) -> Floats:
        """Return each lower-cased form's number of syllables, or NaN where it cannot be told."""
        forms = as_strings(forms).fill_null("")
        spelt_out = pc.and_(
            pc.match_substring_regex(forms, rf"^[\p{{{self.script}}}\p{{M}}'’ʼ‐‑-]+$"),
            pc.less_equal(pc.utf8_length(forms), _LONGEST_WORD),
        )
        marked = rewrite(pc.if_else(spelt_out, forms, ""), self._mark_nuclei)
        counts: Floats = pc.count_substring(marked, _NUCLEUS_MARK).to_numpy().astype(np.float64)
        counts[counts == 0] = np.nan
        counts[pc.is_in(forms, as_strings(self.vowelless)).to_numpy(zero_copy_only=False)] = 0
        return counts

    def _mark_nuclei(self, text: str) -> str:
        """Replace the vowel or diphthong of each syllable by a mark that can be counted."""
        import regex

        nucleus = f"{self.diphthongs}|V" if self.diphthongs else "V"
        classes = {ord("V"): f"[{self.vowels}]", ord("C"): rf"[^\W{self.vowels}]"}
        for pattern, replacement in (*self.respellings, (nucleus, _NUCLEUS_MARK)):
            text = regex.sub(pattern.translate(classes), replacement, text, concurrent=False)
        return text

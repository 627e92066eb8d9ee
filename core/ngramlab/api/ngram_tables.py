"""`ngrams`: a corpus's n-grams with their counts, as a table."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack, overload

from ngramlab import prose
from ngramlab.api.opening import open_with_models, warn
from ngramlab.api.settings import (
    CorpusSettings,
    Documents,
    File,
    Files,
    Limits,
    refuse_unknown_settings,
)
from ngramlab.errors import Advice, InputError, Setting, did_you_mean
from ngramlab.io.tables.kinds import table_kind
from ngramlab.io.tables.writing import check_table_path, write_table
from ngramlab.lazy import Bools, pa
from ngramlab.plugin.ngram_settings import NgramSettings
from ngramlab.spec.document import validated

if TYPE_CHECKING:
    from ngramlab.corpus.corpus import Corpus
    from ngramlab.counts.rows import CountedFolds
    from ngramlab.runtime.tasks import Job

_NGRAMS = table_kind("a table of `ngramlab ngrams`", "ngram", "count")
_SORTS = ("count", "words")


class NgramsSettings(CorpusSettings, total=False):
    """The settings of a corpus, and those that choose its n-grams."""

    order: int
    min_count: int


@overload
def ngrams(
    paths: Files = (),
    output: None = None,
    *,
    documents: Documents | None = None,
    pattern: str | None = None,
    sort: Literal["count", "words"] = "count",
    resources: Limits = None,
    **settings: Unpack[NgramsSettings],
) -> pa.Table: ...
@overload
def ngrams(
    paths: Files = (),
    *,
    output: File,
    documents: Documents | None = None,
    pattern: str | None = None,
    sort: Literal["count", "words"] = "count",
    resources: Limits = None,
    **settings: Unpack[NgramsSettings],
) -> None: ...
def ngrams(
    paths: Files = (),
    output: File | None = None,
    *,
    documents: Documents | None = None,
    pattern: str | None = None,
    sort: Literal["count", "words"] = "count",
    resources: Limits = None,
    **settings: Unpack[NgramsSettings],
) -> pa.Table | None:
    """Return the n-grams of one ``order``, or those that match a ``pattern``, with their counts.

    In a pattern such as `one of *`, an asterisk stands for a word or a part of one. With ``output``
    the table is streamed to that file instead, and need not fit in memory.
    """
    refuse_unknown_settings("ngrams", settings, NgramsSettings)
    if sort not in _SORTS:
        raise InputError(f"n-grams cannot be sorted by `{sort}`", fix=did_you_mean(sort, _SORTS))
    if pattern is not None and not pattern.split():
        raise InputError("the pattern is empty", fix="write its words, as in 'one of *'.")
    if output is not None:
        check_table_path(Path(output))
    # Until the corpus's tokeniser is known, a pattern's length can only be estimated.
    given = {"order": len(pattern.split()), **settings} if pattern else settings
    opening = open_with_models(paths, documents, "ml", resources, given, output, _NGRAMS)
    with opening as (engine, corpus, models):
        from ngramlab.counts.listing import NGRAM_TABLE, Listing, ngram_batches

        allowed = _matched(pattern, corpus, settings.get("order")) if pattern else []
        counted = validated(NgramSettings, {"order": len(allowed) or models["ml"].order})
        listing = Listing(models["ml"].min_count, by_count=sort == "count")
        if not corpus.complete and counted.order < corpus.order:
            source = f"These counts are sums over the corpus's {corpus.order}-grams"
            warn([f"{source}, and are too low if its files leave out rare ones."])

        def work(job: Job, corpus: Corpus, counts: CountedFolds) -> pa.Table | None:
            words = _spellings(corpus), corpus.alphabetical()
            batches = ngram_batches(job, counts, listing, *words, allowed)
            stream = pa.RecordBatchReader.from_batches(NGRAM_TABLE, batches)
            if output is None:
                return stream.read_all()
            write_table(Path(output), stream)
            return None

        purpose = ("ngrams", pattern, sort, listing.min_count)
        return engine.work_on_counts(corpus, counted, purpose, work)


def _spellings(corpus: Corpus) -> pa.Array:
    """Return the written form of each word id, beginning with the markers."""
    from ngramlab.lm.arpa import MARKERS
    from ngramlab.native.strings import as_strings

    return pa.concat_arrays([as_strings(MARKERS), corpus.words])


def _matched(text: str, corpus: Corpus, order: int | None) -> list[Bools]:
    """Return the ids that may stand at each place of a pattern, and warn if a place has none."""
    from ngramlab.counts.patterns import Pattern

    pattern = Pattern.of(text, corpus.rules, _spellings(corpus))
    length = len(pattern.allowed)
    if order is not None and order != length:
        raise InputError(
            f"the pattern matches {length}-grams, but the order is {order}",
            fix=Advice("leave out {}, or write a `*` for each further word.", Setting("order")),
        )
    if pattern.unmatched:
        missing = prose.listed([f"`{part}`" for part in pattern.unmatched], "or")
        warn([f"No word of the corpus matches {missing}, so the table is empty."])
    return pattern.allowed

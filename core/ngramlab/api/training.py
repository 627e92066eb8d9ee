"""`train` and `load_model`, which return an n-gram model that can be queried."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

from ngramlab.api.opening import open_with_models, warn
from ngramlab.api.settings import (
    Choice,
    CorpusSettings,
    Documents,
    File,
    Files,
    Limits,
    TextSettings,
    as_resources,
    paths_among,
    refuse_unknown_settings,
)
from ngramlab.corpus.text_rules import TextRules
from ngramlab.io.changes import watching
from ngramlab.io.decoding import Encoding
from ngramlab.plugin.ngram_settings import NgramSettings
from ngramlab.spec.document import validated

if TYPE_CHECKING:
    from ngramlab.lm.model import NgramModel


class _LoadSettings(TextRules):
    """The settings of ``load_model``, for their validation."""

    encoding: Encoding | None = None


@watching()
def train(
    paths: Files = (),
    output: File | None = None,
    *,
    documents: Documents | None = None,
    order: int = NgramSettings.model_fields["order"].default,
    smoothing: Choice = "modified-kneser-ney",
    prune: Sequence[int] | str = (),
    vocabulary: File | Iterable[str] | None = None,
    max_vocabulary: int | None = None,
    min_count: int = NgramSettings.model_fields["min_count"].default,
    direction: Literal["forward", "backward"] = NgramSettings.model_fields["direction"].default,
    unknown: bool = True,
    compact: bool = False,
    resources: Limits = None,
    **settings: Unpack[CorpusSettings],
) -> NgramModel:
    """Fit a model to files (``paths``) of text or counts, or to ``documents`` in memory.

    ``output`` is ARPA if it ends in .arpa or .arpa.gz or is `-`, and otherwise a model file;
    without it the model is kept in memory. ``prune`` has for each order the largest count to leave
    out. The model knows only the words of ``vocabulary``, a file or a list, and of those the
    ``max_vocabulary`` most frequent. ``unknown`` keeps some probability for unknown words.
    ``compact`` makes a model of about a sixth of the size, with quantised values.
    """
    refuse_unknown_settings("train", settings, CorpusSettings)
    own = {"order": order, "min_count": min_count, "direction": direction}
    ngrams = validated(NgramSettings, {**own, "smoothing": smoothing})

    from ngramlab.lm.model_file import MODEL
    from ngramlab.lm.size_limits import SizeLimits, listed_words
    from ngramlab.lm.training import Training, train_model

    words = None if vocabulary is None else listed_words(vocabulary)
    sizes = {"prune": prune, "vocabulary": words, "max_vocabulary": max_vocabulary}
    target = None if output is None else Path(output)
    limits = validated(SizeLimits, sizes)
    asked = Training(target, unknown, limits, keeps_frequent_words=True, compact=compact)
    asked.check(ngrams)
    opening = open_with_models(
        paths,
        documents,
        ngrams.smoothing,
        resources,
        {**settings, **own},
        output=target,
        kind=MODEL,
        side_files=paths_among(vocabulary),
    )
    with opening as (engine, corpus, _):
        model, warnings = train_model(engine, corpus, ngrams, asked)
    warn(warnings)
    return model


@watching()
def load_model(
    path: File,
    *,
    verify: bool = True,
    encoding: str | None = None,
    resources: Limits = None,
    **settings: Unpack[TextSettings],
) -> NgramModel:
    """Open a model file, or read an ARPA file.

    A model file is checked for damage, unless ``verify`` is false. An ARPA file is in UTF-8 or in
    ``encoding``. It is read within the memory of ``resources``, through files in their cache.
    """
    from ngramlab.lm.loading import load_tree
    from ngramlab.lm.model import NgramModel

    validated(_LoadSettings, {"language": "generic", "encoding": encoding, **settings})
    limits = as_resources(resources)
    memory, cache = int(limits.memory), limits.cache_dir
    tree = load_tree(Path(path), memory=memory, verify=verify, encoding=encoding, cache_dir=cache)
    return NgramModel(tree, settings, Path(path), encoding)

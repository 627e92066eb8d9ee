"""Finds a corpus's files and reader, or its count stores, without reading the corpus itself."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ngramlab.corpus.formats import choose_reader
from ngramlab.corpus.manifest import MANIFEST, Manifest, is_store
from ngramlab.corpus.text_rules import TextRules, completed
from ngramlab.errors import Advice, InputError, Setting
from ngramlab.io.sources import (
    Source,
    find_sources,
    hidden_beside,
    paths_in,
    without_side_files,
)
from ngramlab.plugin.language import Language, Tokenizer
from ngramlab.plugin.ngram_settings import NgramSettings
from ngramlab.plugin.reader import Reader
from ngramlab.spec.corpus import MAX_FOLDS, CorpusSpec

_RULES = ("language", "tokenizer", "lowercase", "unit")


@dataclass(frozen=True)
class Inputs:
    """What a corpus is read from: files and their reader, or count stores.

    For documents in memory it has neither.
    """

    rules: TextRules
    folds: int
    reader: Reader | None = None
    sources: list[Source] = field(default_factory=list)
    stores: dict[Path, Manifest] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @property
    def has_text(self) -> bool:
        return not self.stores and (self.reader is None or self.reader.yields != "counts")

    @cached_property
    def files(self) -> list[Path]:
        """All the files on disk that the corpus comes from. An archive is one file."""
        stored = [f / name for f, store in self.stores.items() for name in (MANIFEST, *store.files)]
        found = [source.path for source in self.sources] + [*filter(Path.is_file, stored)]
        return list({str(file): file for file in found}.values())  # Hashing a path is slow.

    @property
    def has_tags(self) -> bool:
        """Whether the words will have parts of speech."""
        if self.reader or not self.stores:
            return bool(self.reader and self.reader.has_tags)
        from ngramlab.corpus.lemmas import has_tags

        return any(has_tags(f / name) for f, store in self.stores.items() for name in store.lemmas)

    @cached_property
    def has_own_lemmas(self) -> bool:
        """Whether the files give each token's lemma. This reads their first tokens."""
        from ngramlab.corpus.lemmas import has_lemmas

        return self.reader is not None and has_lemmas(self.reader, self.sources)

    def check_unit(self) -> None:
        """Refuse to count lemmas if neither the files nor the language can give them."""
        is_wanted = self.rules.unit == "lemma" and not self.stores
        if is_wanted and not (self.has_own_lemmas or self.rules.has_lemmatizer):
            raise self.rules.no_lemmas(next(iter(self.sources), None))

    @property
    def bytes(self) -> int:
        return (
            sum(s.size for s in self.sources)
            if self.sources
            else sum(f.stat().st_size for f in self.files)
        )

    def check(self, models: Iterable[NgramSettings], folds: int | None = None) -> None:
        """Refuse models that the first ``folds`` folds are already known not to support."""
        for model in models:
            model.check_folds(folds or self.folds, is_whole_text=self.has_text and self.folds == 1)
            check_shuffling(model, self.has_text)
            for folder, store in self.stores.items():
                check_order(model.order, store.order, folder)


def check_shuffling(model: NgramSettings, has_text: bool) -> None:
    if model.shuffled and not has_text:
        raise InputError("`shuffled` needs text, but the corpus is counts", fix="leave it out.")


def check_order(wanted: int, counted: int, file: object = None) -> None:
    if wanted > counted:
        cause = f"the counts are of order {counted}, so they cannot give a model of order {wanted}"
        raise InputError(
            cause, file=file, fix=f"use an order of at most {counted}, or count again."
        )


def rules_of(spec: CorpusSpec) -> TextRules:
    return TextRules(**{name: getattr(spec, name) for name in _RULES})


def find_inputs(spec: CorpusSpec, *, from_files: bool, side_files: object = ()) -> Inputs:
    """Return the inputs of a corpus of files, or of one whose documents are in memory."""
    if from_files:
        return resolve(spec, side_files)
    inputs = Inputs(rules_of(spec), spec.folds or 1)
    inputs.check_unit()
    return inputs


def resolve(spec: CorpusSpec, side_files: object = ()) -> Inputs:
    """Find the files and the reader of a corpus.

    ``side_files`` are settings whose paths, such as a word list's, are no part of the corpus.
    """
    if spec.reader and not spec.reader.needs_paths and not spec.paths:
        found = []
    elif not spec.paths:
        raise InputError(
            "the corpus has no files", fix="name its files or folders: in a spec, under `paths`."
        )
    else:
        found = find_sources(spec.paths)
    settings = [spec.model_copy(update={"paths": ()}), side_files]
    candidates = without_side_files(found, spec.paths, settings)
    folders = [source.path.parent for source in candidates if source.path.name == MANIFEST]
    inputs = _stores(spec, folders, candidates) if folders else _files(spec, candidates, found)
    inputs.check_unit()
    if not inputs.has_text and spec.max_tokens:
        raise InputError(
            "`max_tokens` draws documents, but the corpus is counts", fix="leave it out."
        )
    if not inputs.has_text and spec.folds not in (None, inputs.folds):
        raise InputError(
            f"`folds` is {spec.folds}, but these counts come in {inputs.folds}",
            fix=Advice("check that no file is missing, or leave {} out.", Setting("folds")),
        )
    return inputs


def _files(spec: CorpusSpec, candidates: list[Source], found: list[Source]) -> Inputs:
    """Let the reader choose among the ``candidates``, and warn of all else that was ``found``."""
    reader = spec.reader or choose_reader(candidates)
    with reader.blamed():
        sources = reader.select(candidates)
        if not sources:
            cause = f"none of the files is in the format of the reader `{reader.name}`"
            raise InputError(
                cause,
                file=next(iter(spec.paths), None),
                fix=Advice("check the files and {}.", Setting("reader")),
            )
        if spec.unit == "lemma":
            reader = reader.for_lemmas(sources)
        reader = reader.settle(sources)
        warnings = list(reader.warnings())
    unread = []
    if sources != found:
        taken = {*sources, *find_sources(set(paths_in(reader)))}
        unread = [source for source in found if source not in taken]
    # Only a few are named, so those that look like the corpus's own files come first.
    endings = {Path(source.name).suffix for source in sources} if unread else set()
    unread.sort(key=lambda source: Path(source.name).suffix not in endings)
    if left := [str(file) for file in (*unread, *hidden_beside(sources))]:
        more = f" and {len(left) - 3:,} more" if len(left) > 3 else ""
        warnings.append(f"Not read as part of the corpus: {', '.join(left[:3])}{more}.")
    folds = spec.folds or 1
    if reader.yields == "counts":
        folds = len(sources) if reader.files_are_folds else 1
        if folds > MAX_FOLDS:
            raise InputError(f"{folds:,} files are more than the limit of {MAX_FOLDS:,} folds")
    return Inputs(rules_of(spec), folds, reader, sources, warnings=warnings)


def _stores(spec: CorpusSpec, folders: list[Path], found: list[Source]) -> Inputs:
    """Open count stores, and check that they can be added up."""
    for source in found:
        if not is_store(source.path.parent):
            fix = "count it into a store of its own with `ngramlab count`, and give both stores."
            raise InputError("a count store cannot be mixed with other input", file=source, fix=fix)
    stores = {folder: Manifest.load(folder) for folder in folders}
    first = stores[folders[0]]
    saved = completed(first.rules)
    for folder, store in stores.items():
        if (original := next(f for f in stores if stores[f].files == store.files)) != folder:
            fix = "give each store once, or its words would count double."
            raise InputError(f"this store is a copy of {original}", file=folder, fix=fix)
        _check_alike(completed(store.rules), saved, folder)
        _check_alike({"folds": len(store.folds)}, {"folds": len(first.folds)}, folder)
    stated = spec.model_dump(
        mode="json", include=spec.model_fields_set & {"tokenizer", "lowercase", "unit"}
    )
    _check_alike(saved, stated, folders[0])
    # The text is tokenised already. The language may be set anew, for its lemmas and syllables.
    language = saved["language"]["type"]
    as_typed = saved["language"]["as_typed"] or _needs_text_as_typed(saved["tokenizer"])
    try:
        chosen = spec.language
        if "language" not in spec.model_fields_set:
            chosen = Language.model_validate({"type": language, "as_typed": as_typed})
        rules = TextRules(language=chosen, lowercase=saved["lowercase"], unit=saved["unit"])
    except ValidationError:
        cause = f"this store's language `{language}` is not installed"
        fix = Advice("install its plugin, or set {}.", Setting("language"))
        raise InputError(cause, file=folders[0], fix=fix) from None
    warnings = list(dict.fromkeys(text for store in stores.values() for text in store.warnings))
    return Inputs(rules, len(first.folds), stores=stores, warnings=warnings)


def _needs_text_as_typed(tokenizer: object) -> bool:
    """Tell whether a store's tokeniser, if it is installed, left spelling variants as they were."""
    try:
        return tokenizer is not None and Tokenizer.model_validate(tokenizer).needs_text_as_typed
    except ValidationError:
        return False


def _check_alike(stored: dict[str, Any], wanted: dict[str, Any], folder: Path) -> None:
    for name, value in wanted.items():
        if stored[name] != value:
            cause = f"this store was counted with {name} {stored[name]}, not {value}"
            raise InputError(cause, file=folder, fix="count it again with the same settings.")

"""Trains a model on a corpus, into a model file, an ARPA file or memory."""

import sys
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ngramlab.corpus.corpus import Corpus
from ngramlab.counts.rows import CountedFolds
from ngramlab.engine.engine import Engine
from ngramlab.errors import Advice, DamagedError, InputError, NgramlabError, Setting
from ngramlab.estimation.table import NgramTable
from ngramlab.lm import model_file
from ngramlab.lm.arpa.write import write_arpa
from ngramlab.lm.estimates import FittedModel, write_model
from ngramlab.lm.loading import load_tree
from ngramlab.lm.model import NgramModel
from ngramlab.lm.saving import arpa_ending, check_form, is_printed, replacing_model, write_tree
from ngramlab.lm.size_limits import SizeLimits
from ngramlab.lm.tree import Tree
from ngramlab.lm.truncation import check_lost_words
from ngramlab.plugin.ngram_settings import NgramSettings
from ngramlab.plugin.suggestions import smoothers_that_back_off
from ngramlab.runtime.cache_keys import file_state
from ngramlab.runtime.tasks import Job


@dataclass(frozen=True)
class Training:
    """The options of training other than the n-gram settings: the output, and limits on size."""

    #: A model file, an ARPA file or `-`. Without it, the model is kept in memory.
    output: Path | None = None
    #: Whether some probability is kept for unknown words.
    unknown: bool = True
    limits: SizeLimits = field(default_factory=SizeLimits)
    #: Whether `min_count` is refused if it would remove a frequent word.
    keeps_frequent_words: bool = False
    #: Whether the model file is to have the compact form.
    compact: bool = False

    @property
    def is_printed(self) -> bool:
        return is_printed(self.output)

    @property
    def arpa_ending(self) -> str | None:
        """``.arpa`` or ``.arpa.gz`` if the output is ARPA."""
        return None if self.output is None else arpa_ending(self.output)

    def check(self, settings: NgramSettings) -> None:
        """Refuse a model that cannot be made, before the corpus is read."""
        smoother, limits = settings.smoothing, self.limits
        if smoother.reserves_unknown and not self.unknown:
            raise InputError(
                f"`{smoother.name}` always keeps some probability for unknown words",
                fix=Advice("leave {} as it is, or choose another smoother.", Setting("unknown")),
            )
        backing_off = f"choose a smoother that backs off, such as {smoothers_that_back_off()}."
        if self.arpa_ending and not smoother.backs_off:
            raise InputError(
                f"`{smoother.name}` does not back off, and so has no ARPA form",
                file=None if self.is_printed else self.output,
                fix=f"write a model file (a name without .arpa), or {backing_off}",
            )
        if self.output is not None:
            check_form(self.output, self.compact)
        limits.thresholds(settings.order)  # It refuses more counts than there are orders.
        if limits.given and not smoother.backs_off:
            raise InputError(
                f"`{smoother.name}` does not back off, so what is left out would be impossible",
                fix=Advice("remove {}, or {}", limits.given[0], backing_off),
            )
        if limits.given and settings.min_count > 1:
            raise InputError(
                "a model is pruned after it is estimated from all the counts, but the minimum "
                "count drops some before",
                fix=Advice("use {} in place of {}.", Setting("prune"), Setting("min_count")),
            )
        if limits.limits_words and not self.unknown:
            raise InputError(
                "the words that are left out need the probability that is kept for unknown words",
                fix=Advice("leave {} as it is.", Setting("unknown")),
            )

    def check_counts(self, corpus: Corpus, order: int) -> None:
        """Refuse a model that these counts cannot give."""
        if self.arpa_ending and self.limits.given and not corpus.complete and order > 2:
            raise InputError(
                "count files may lack the context of an n-gram, which pruned ARPA must list",
                fix="write a model file (a name without .arpa), and turn that into ARPA with "
                "`ngramlab convert`.",
            )


def train_model(
    engine: Engine,
    corpus: Corpus,
    settings: NgramSettings,
    asked: Training,
    folds: int | None = None,
) -> tuple[NgramModel, list[str]]:
    """Train a model on the first ``folds`` folds, or on all. Return it and any warnings."""
    asked.check_counts(corpus, settings.order)
    ending, reserve = asked.arpa_ending, asked.unknown and settings.smoothing.backs_off

    def work(job: Job, corpus: Corpus, counts: CountedFolds) -> tuple[NgramModel, list[str]]:
        table = NgramTable.of(job, counts, folds or corpus.folds, settings.min_count)
        lost = check_lost_words(job, corpus, table) if asked.keeps_frequent_words else []
        table = table.with_contexts_as_rows(job) if ending else table
        fitted = FittedModel.of(job, corpus, table, settings, asked.limits, reserve)
        if asked.is_printed:
            model = _print_arpa(job, corpus, fitted)
        elif ending:
            model = _save_arpa(job, corpus, fitted, asked)
        else:
            model = _save_model(job, corpus, fitted, asked)
        of_smoother = sorted(fitted.fit.estimator.warnings)
        return model, [*lost, *asked.limits.warnings(corpus), *of_smoother]

    purpose = ("train", reserve, ending, asked.limits, folds)
    return engine.work_on_counts(corpus, settings, purpose, work)


def _save_model(job: Job, corpus: Corpus, fitted: FittedModel, asked: Training) -> NgramModel:
    path = asked.output or job.folder / "model"
    with replacing_model(path) as draft:
        exact = job.folder / "exact" if asked.compact else draft
        write_model(job, corpus, fitted, exact)
        if asked.compact:
            tree = model_file.read(exact, verify=False)
            write_tree(tree, draft, compact=True, budget=job.budget, scratch=job.folder)
    tree = model_file.read(path, verify=False, may_map=bool(asked.output))
    return NgramModel(tree, file=asked.output)


def _save_arpa(job: Job, corpus: Corpus, fitted: FittedModel, asked: Training) -> NgramModel:
    """Write an ARPA file, and return a model that reads it back only if it is queried."""
    assert asked.output
    with replacing_model(path := asked.output.absolute()) as draft, draft.open("wb") as file:
        write_arpa(job, corpus, fitted, file, compressed=asked.arpa_ending == ".arpa.gz")
    return NgramModel(partial(_read_back, path, file_state(path), job.budget.total), file=path)


def _print_arpa(job: Job, corpus: Corpus, fitted: FittedModel) -> NgramModel:
    """Write ARPA to standard output, and return a model that cannot be queried."""
    sys.stdout.flush()
    try:
        write_arpa(job, corpus, fitted, sys.stdout.buffer, compressed=False)
    except DamagedError as error:  # The engine would start again, but a pipe cannot be rewound.
        raise NgramlabError(
            "a piece of the cache is damaged, so the output is incomplete",
            file=error.file,
            fix="run `ngramlab cache clear`, and then the same command again.",
        ) from error
    sys.stdout.buffer.flush()
    return NgramModel(_refuse_queries)


def _refuse_queries() -> Tree:
    raise InputError("this model went to standard output", fix="train it into a file to query it.")


def _read_back(path: Path, state: object, memory: int) -> Tree:
    """Read the ARPA file that was trained, unless it has changed since."""
    if not path.exists() or file_state(path) != state:
        cause = "this file has changed since the model was trained into it"
        raise InputError(cause, file=path, fix="open it with `ngramlab.load_model`.")
    return load_tree(path, memory=memory)

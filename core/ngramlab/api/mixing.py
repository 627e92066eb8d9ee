"""`mix`: a linear mixture of n-gram models."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from ngramlab import progress, prose
from ngramlab.api.opening import warn
from ngramlab.api.scoring import TextToScore, open_model
from ngramlab.api.settings import (
    Choice,
    Documents,
    File,
    Files,
    Limits,
    TextSettings,
    as_list,
    paths_among,
    refuse_unknown_settings,
)
from ngramlab.errors import Advice, InputError, Setting
from ngramlab.io.changes import watching
from ngramlab.io.output import check_output
from ngramlab.spec.models import label

if TYPE_CHECKING:
    from ngramlab.corpus.text_rules import TextRules
    from ngramlab.lm.model import NgramModel


@watching()
def mix(
    models: Sequence[NgramModel | File],
    output: File | None = None,
    *,
    tune: Files = (),
    documents: Documents | None = None,
    weights: Sequence[float] | None = None,
    reader: Choice | None = None,
    resources: Limits = None,
    **settings: Unpack[TextSettings],
) -> NgramModel:
    """Mix models linearly, with given ``weights`` or with those that suit held-out text best.

    That text is files (``tune``) or ``documents`` in memory. ``output`` is a model file or ARPA.
    The other settings say how text was cut for another tool's ARPA files, which do not record it.
    """
    from ngramlab.lm.mixture import Mixture
    from ngramlab.lm.mixture_weights import checked_weights, tuned_weights
    from ngramlab.lm.model import NgramModel
    from ngramlab.lm.model_file import MODEL
    from ngramlab.lm.saving import check_form

    refuse_unknown_settings("mix", settings, TextSettings)
    given = [models] if isinstance(models, NgramModel) else as_list(models)
    if len(given) < 2:
        raise InputError("a mixture needs two models or more", fix="give them all.")
    tune = as_list(tune)
    has_text, has_weights = bool(tune) or documents is not None, weights is not None
    if has_text == has_weights:
        fix = Advice("give {} or {}, and not both.", Setting("tune"), Setting("weights"))
        raise InputError("the weights are either fitted to held-out text or given", fix=fix)
    shares = checked_weights(weights, len(given))
    files = [file for file in paths_among(*given) if file.exists()]
    if output is not None:
        is_arpa = bool(check_form(Path(output), None))
        check_output(output, MODEL, files)

    parts = [_mixable(one, number, resources, settings) for number, one in enumerate(given, 1)]
    _check_alike(parts)
    first = parts[0][1]
    rules = NgramModel(first.tree, {**dict(first.rules), **settings}).rules
    mixture = Mixture.of([model.tree for _, model in parts], shares, rules.model_dump(mode="json"))
    if weights is None:
        text = TextToScore(tune, documents, reader, resources, output, MODEL)
        with text.read_for(NgramModel(mixture), files) as (corpus, budget):
            tuned = tuned_weights(mixture, corpus, budget)
        mixture = Mixture.of(mixture.trees, tuned.weights, mixture.header.rules)
        if tuned.impossible:
            tokens = prose.counted(tuned.impossible, "token")
            warn([f"The fit left out {tokens} to which no model gives any probability."])
        progress.note(f"The mixture's perplexity on the held-out text is {tuned.perplexity:.6f}.")
    if output is None:
        return NgramModel(mixture)
    NgramModel(mixture).save(output, resources=resources)
    return NgramModel(mixture, file=None if is_arpa else Path(output))


def _mixable(
    given: NgramModel | File, number: int, resources: Limits, settings: TextSettings
) -> tuple[str, NgramModel]:
    """Open a model and check that it can be mixed. Return its name for messages, and the model."""
    from ngramlab.lm.model import NgramModel

    name = f"`{given}`" if isinstance(given, str | PathLike) else f"model {number}"
    model = open_model(given, resources)
    if not isinstance(model, NgramModel):
        raise InputError(f"{name} is no n-gram model", fix="mix model files or ARPA files.")
    if not model.tree.header.backs_off:
        raise InputError(
            f"{name} is unsmoothed, and has no probabilities after a context that it never saw",
            fix="train it with a smoother that backs off, as the default does.",
        )
    if settings and not model.tree.header.rules:
        model = NgramModel(model.tree, settings)
    return name, model


def _check_alike(parts: list[tuple[str, NgramModel]]) -> None:
    """Refuse models that cut text into words differently, or read in different directions."""
    (first_name, first), *others = parts
    for name, other in others:
        ours, theirs = (
            {"direction": model.tree.header.direction, **_word_settings(model.rules)}
            for model in (first, other)
        )
        for what in ours:
            if ours[what] == theirs[what]:
                continue
            fix = "train them with the same settings."
            recorded = [model.rules for model in (first, other) if model.tree.header.rules]
            if what != "direction" and len(recorded) == 1:
                fix = _advice_to_give(recorded[0])
            cause = f"{first_name} has {ours[what]}, and {name} has {theirs[what]}"
            raise InputError(f"the models differ in their {what}: {cause}", fix=fix)


def _advice_to_give(rules: TextRules) -> Advice:
    """Make the advice to give the settings under which another tool's file has these rules."""
    parts = {"language": rules.language, "tokenizer": rules.tokenizer}
    settings = [
        Setting(name, part.model_dump_json() if label(part) != part.name else part.name)
        for name, part in parts.items()
        if part is not None
    ]
    settings.append(Setting("lowercase", rules.lowercase))
    return Advice(
        "another tool's file does not say how its text was cut. If that was done as for the other "
        f"model, give {' '.join(['{}'] * len(settings))}.",
        *settings,
    )


def _word_settings(rules: TextRules) -> dict[str, Any]:
    """Return what decides a model's words. Text that is taken as it is needs no language."""
    uses_language = rules.lowercase or not rules.as_typed or rules.unit != "form"
    return {
        "tokeniser": f"`{label(rules.active_tokenizer)}`",
        "casing": "small letters" if rules.lowercase else "capitals kept",
        "unit": f"`{rules.unit}`",
        "language": f"`{label(rules.language)}`" if uses_language else "none",
    }

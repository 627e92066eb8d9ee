"""Which part of a large run is drawn panel by panel and listed word by word."""

from collections.abc import Sequence

from ngramlab.report.findings import Findings, ModelFacts, SampleFacts
from ngramlab.report.rows import distinct, grouped

MOST_MODELS = 6


def representatives(models: Sequence[ModelFacts]) -> list[ModelFacts]:
    """Return all models if they are few; else the first of a grid stands for the grid."""
    if len(models) <= MOST_MODELS:
        return list(models)
    return [family[0] for family in grouped(models, lambda m: m.grid or m.name).values()]


def main_samples(findings: Findings) -> dict[str, list[SampleFacts]]:
    """Return each analysis's samples at its largest size, for a few models, controls last."""
    tokens = {size.name: size.tokens for size in findings.sizes}
    by_name = {model.name: model for model in findings.models}
    main = {}
    for analysis, samples in grouped(findings.samples, lambda sample: sample.analysis).items():
        models = representatives([by_name[name] for name in distinct(s.model for s in samples)])
        models = sorted(models, key=lambda m: (m.shuffled, m.held_out > 0))[:MOST_MODELS]
        main[analysis] = [
            max(sizes, key=lambda sample: tokens.get(sample.size, 0))
            for model in models
            for sizes in grouped(
                (s for s in samples if s.model == model.name), lambda sample: sample.outcome
            ).values()
        ]
    return main

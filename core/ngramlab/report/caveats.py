"""The warnings that bear on the conclusion: the run's own, and those that its results show."""

from ngramlab.report.findings import Caveat, Findings
from ngramlab.report.rows import Row, grouped
from ngramlab.report.wording import outcome_name, part_of, percent, printable, quoted, some_names

# Past this share, ties at 0 bits decide a noticeable part of the ranking.
MANY_ZERO_BIT_WORDS = 0.05


def caveats(findings: Findings, rows: list[Row]) -> list[Caveat]:
    """Return every warning once."""
    own = [*_zero_bit_words(findings, rows), *_undefined(rows), *_negated(findings)]
    return list(dict.fromkeys([*findings.warnings, *(Caveat(text=text) for text in own)]))


def _zero_bit_words(findings: Findings, rows: list[Row]) -> list[str]:
    counted = {(row.analysis, row.model) for row in rows if row.order and not row.control}
    sparse = [
        sample
        for sample in findings.samples
        if sample.zero_bit_share >= MANY_ZERO_BIT_WORDS
        and (sample.analysis, sample.model) in counted
    ]
    if not sparse:
        return []
    worst = max(sparse, key=lambda sample: sample.zero_bit_share)
    others = [sample.model for sample in sparse if sample.model != worst.model]
    return [
        f"{percent(worst.zero_bit_share)} of the {worst.words:,} analysed words have 0 bits in "
        f"context under the model {quoted(worst.model)} (analysis {quoted(worst.analysis)}, size "
        f"{quoted(worst.size)})."
        + (
            f" The share also reaches {percent(MANY_ZERO_BIT_WORDS, 0)} under {some_names(others)}."
            if others
            else ""
        )
        + " In the model’s counts, their contexts have no other continuation. Counts so "
        "sparse say little about the hypothesis: use more text, fewer words or a lower order."
    ]


def _undefined(rows: list[Row]) -> list[str]:
    evidence = [row for row in rows if not row.control]
    undefined = grouped((r for r in evidence if r.verdict == "undefined"), lambda row: row.note)
    if not undefined:
        return []
    reasons = [printable(note).rstrip(".") for note in undefined if note]
    number = sum(map(len, undefined.values()))
    return [
        f"The verdict is undefined in {part_of(number, len(evidence), 'comparison')}"
        + (f": {'; '.join(reasons[:3])}" if reasons else "")
        + ("; the table gives the other reasons." if len(reasons) > 3 else ".")
    ]


def _negated(findings: Findings) -> list[str]:
    return [
        f"The hypothesis expects {outcome_name(sample.outcome)} to fall with surprisal, so its "
        "correlations are given with the sign reversed."
        for sample in findings.samples
        if sample.negated
    ]

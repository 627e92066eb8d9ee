"""Figures, the HTML report and summaries, all made from `findings.Findings`.

Each module imports only what it needs, so take the entry points from their modules::

    describe.describe_sample(words, *, analysis, outcome, size, model,
                             without_outcome=0, negated=False) -> SampleFacts
        # words: a table of word, count, outcome (not negated), unigram_bits, context_bits,
        # the most frequent first
    describe.compare_models(samples, *, analysis, size) -> tuple[Agreement, ...]
        # samples: by model, a table with word and context_bits
    figures.draw_figures(findings) -> dict[str, Figure]     # by file name, without suffix
    folder.write_report(findings, folder) -> list[Path]     # report.html and figures/*
    folder.save_figure(figure, stem) -> list[Path]          # stem.svg, stem.pdf and stem.png
    comparison.draw_comparison(correlations) -> Figure      # several runs' tables, concatenated
    verdict.verdict_sentence(correlations) -> str
    terminal.summary(findings) -> rich renderable           # words, table, warnings, verdict
    terminal.correlation_table(correlations) -> rich renderable
    page.notebook_html(findings) -> str
"""

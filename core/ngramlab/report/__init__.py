"""Figures, the HTML report and summaries, all made from `findings.Findings`.

`describe` reduces a run's samples to findings. `folder` writes the page and the figures,
`figures` and `comparison` draw them, and `terminal`, `page` and `verdict` give the summaries.
Nothing is imported here, so that only drawing pays for matplotlib.
"""

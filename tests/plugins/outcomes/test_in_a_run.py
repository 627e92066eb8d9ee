import pytest

import ngramlab
from support.lexicons import saved

SPEC = """
corpus: {{paths: [text.txt], language: de, lowercase: {lowercase}}}
models: {{plain: {{order: 2, smoothing: ml}}}}
lexicons: {{norms: {{type: table, path: norms.csv}}}}
analyses:
  spoken: {{filters: [], outcomes: [{{type: duration, lexicon: norms}}]}}
statistics: {{replications: 0}}
"""
NORMS = "word;duration\nMÜHLE;0,5\ndie;0,1\nam;0,15\nbach;0,3\nKlappert;0,6\nrad;0,35\nnie;0,2\n"


@pytest.mark.parametrize("lowercase", ["true", "false"])
def test_lexicons_match_whether_or_not_the_corpus_is_lower_cased(tmp_path, lowercase):
    saved(tmp_path, "text.txt", "Die Mühle am Bach klappert am Rad am Bach am Abend Die Mühle\n")
    saved(tmp_path, "norms.csv", NORMS)
    spec = saved(tmp_path, "spec.yaml", SPEC.format(lowercase=lowercase))
    correlations = ngramlab.run(spec, output=tmp_path / "results").correlations
    assert set(correlations["words"].to_pylist()) == {6}

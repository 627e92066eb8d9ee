import pytest
import wordfreq

import ngramlab
from ngramlab import api
from ngramlab.study.selection import outcome_labels
from support.experiments import command, write_experiment

pytestmark = pytest.mark.usefixtures("quick_report")


def spec(folder, full="all"):
    folder.mkdir(exist_ok=True)
    text = f"""
name: {folder.name}
corpus: {{paths: [corpus.txt], reader: lines, language: de, tokenizer: whitespace, folds: 8}}
sizes: {{half: 2, full: {full}}}
models:
  plain: {{order: 2}}
  held: {{order: 2, smoothing: witten-bell, held_out: 1}}
analyses:
  length: {{filters: [], top: 20}}
statistics: {{replications: 200}}
"""
    return write_experiment(folder, text)


def test_unused_folds_lead_the_plan_the_report_and_a_comparison(tmp_path):
    part, whole = spec(tmp_path / "part", 4), spec(tmp_path / "whole")
    notice = "takes 4 of the 8 folds, so about 50% of the text is not analysed"
    assert notice in str(api.check(part))
    assert "Check the settings" not in str(api.check(whole))
    runs = [ngramlab.run(part), ngramlab.run(whole)]
    leading = runs[0].run.warnings[0]
    assert leading.wrong_setting
    assert notice in leading.text

    output = command("compare", *(run.folder for run in runs), "-o", tmp_path / "both").output
    paragraphs = [" ".join(text.split()) for text in output.split("\n\n")]
    (said,) = (text for text in paragraphs if text.startswith("Check the settings of the run"))
    assert "‘part’" in said
    assert notice in said


def notices_of_text(folder, written_in, stated):
    """Run a study of a language's 150 commonest words, each as frequent as its rank demands."""
    words = wordfreq.top_n_list(written_in, 150)
    documents = [" ".join(words[:length]) for length in range(10, 151)]
    spec = {
        "corpus": {"language": stated, "tokenizer": "whitespace"},
        "models": {"bigram": {"order": 2}},
        "analyses": {"length": {"filters": [], "top": 50}},
        "statistics": {"replications": 0, "cross_check": False},
    }
    run = ngramlab.run(spec, documents=documents, output=folder / "out").run
    return [warning.text for warning in run.warnings if warning.wrong_setting]


@pytest.mark.parametrize(("written_in", "stated"), [("de", "en"), ("de", "nl"), ("fr", "en")])
def test_a_text_in_another_language_leads_the_report(written_in, stated, tmp_path):
    (notice,) = notices_of_text(tmp_path, written_in, stated)
    assert f"is set to `{stated}`" in notice
    assert f"`language: {written_in}`" in notice


@pytest.mark.parametrize(("written_in", "stated"), [("de", "de"), ("de", "generic"), ("lv", "pl")])
def test_a_language_is_doubted_only_if_another_fits(written_in, stated, tmp_path):
    assert notices_of_text(tmp_path, written_in, stated) == []


def test_a_size_in_tokens_is_sent_to_max_tokens(tmp_path):
    with pytest.raises(ngramlab.InputError, match="max_tokens"):
        api.check(spec(tmp_path / "tokens", 100_000))


def test_outcomes_of_one_name_are_labelled_by_the_settings_that_differ():
    column = {"type": "column", "column": "age"}
    outcomes = ["syllables", {"type": "syllables", "lexicon": "wp"}]
    outcomes += [column | {"lexicon": "a"}, column | {"lexicon": "b", "falls": True}]
    assert list(
        outcome_labels(ngramlab.Analysis.model_validate({"filters": [], "outcomes": outcomes}))
    ) == [
        "syllables",
        "syllables (lexicon: wp)",
        "age (lexicon: a)",
        "age (lexicon: b; falls: yes)",
    ]

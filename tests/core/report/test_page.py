import io
import json
from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from lxml import html
from rich.console import Console

from ngramlab import Badge, Findings, ModelInfo, Section, TextTable
from ngramlab.report import exports, look_up
from ngramlab.report.contents import contents_of, data_sentence
from ngramlab.report.figures.binned import draw_binned
from ngramlab.report.folder import write_report
from ngramlab.report.methods import methods_paragraphs
from ngramlab.report.page import notebook_html, report_html
from ngramlab.report.surprises import surprise_sections
from ngramlab.report.terminal import summary
from ngramlab.results import schema
from ngramlab.results.schema import Caveat
from ngramlab.results.warnings import warnings_of
from support.reports import analysis, corpus, result, word_list

MARKUP = "</script><script>document.title='ran'</script>$x$[bold]:smile:[/]"
WORDS = [f"w{'o' * (n % 5)}{n}" for n in range(60)]


def page_text(run):
    return report_html(run, contents_of(run), {})


def printed(renderable):
    console = Console(file=io.StringIO(), width=80)
    console.print(renderable)
    return console.file.getvalue()


def named_throughout(name):
    own = analysis(name, [word_list([name, *WORDS], name, name)])
    more = {"name": name, "spec_yaml": name, "warnings": [Caveat(text=name)]}
    return result([own, own], [corpus(name)], name, **more)


def of_corpora(number, **more):
    corpora = [corpus(f"c{n}", 1000 * (n + 1)) for n in range(number)]
    return result([analysis(lists=[word_list(WORDS, c.name) for c in corpora], **more)], corpora)


def test_the_answer_comes_first_unless_a_setting_looks_wrong():
    def order(warning):
        page = html.fromstring(page_text(result([analysis()], warnings=[warning])))
        return page.xpath("//main/*/@id")[:3]

    assert order(Caveat(text="Uneven.")) == ["answer", "evidence", "warnings"]
    assert order(Caveat(text="No match.", wrong_setting=True)) == ["settings", "answer", "evidence"]


def test_the_data_are_told_in_one_line():
    assert data_sentence(result([])) == "A corpus of German, with 2,000,000 tokens in 90 documents."
    assert data_sentence(of_corpora(50)) == (
        "50 corpora of German, each with 1,000 to 50,000 tokens in 90 documents."
    )


def test_the_first_line_tells_of_lemmas():
    lemmas = corpus("lemmas", counts_lemmas=True)
    assert data_sentence(result([], [lemmas])).endswith("documents. The words are lemmas.")
    assert data_sentence(result([], [corpus(), lemmas])).endswith("words in ‘lemmas’ are lemmas.")


def test_a_run_without_corpus_or_words_speaks_of_neither():
    run = result([analysis(outcomes={})], [corpus()], models={})
    run = replace(run, corpora=[replace(run.corpora[0], sizes=())])
    page = html.fromstring(page_text(run))
    assert page.xpath("//nav/a/text()") == ["Answer", "Methods", "Details"]
    assert methods_paragraphs(run) == ["We used ngramlab 1.0."]


def test_the_methods_tell_the_corpus_the_words_and_those_without_an_outcome():
    words = word_list(WORDS, lengths=[None] * 4 + [3] * 56)
    methods = " ".join(methods_paragraphs(result([analysis(lists=[words], tops=(50, 100))])))
    for expected in [
        "The corpus was in German. We read lines. Tokens were lower-cased.",
        "2,000,000 tokens of 50,000 word types in 90 documents",
        "including any punctuation",
        "the word types that were in the dictionary.",
        "the 50 and 100 most frequent of them, or all where there were fewer (60).",
        "Of the 60 words taken, 4 had no value for length in characters",
    ]:
        assert expected in methods


def test_the_methods_say_once_what_corpora_share():
    french = corpus("c", language="French", reading=["We read TEI.", "Tokens were lower-cased."])
    assert (
        "There were 3 corpora: ‘a’ and ‘b’ in German; ‘c’ in French. For ‘a’ and ‘b’, we read "
        "lines. For ‘c’, we read TEI. For all corpora, tokens were lower-cased."
    ) in methods_paragraphs(result([], [corpus("a"), corpus("b"), french]))[0]
    assert len(methods_paragraphs(of_corpora(50))[0]) < 1000


def test_like_warnings_become_one():
    run = of_corpora(5, removed=940, tops=(100,))
    empty = [f"{number} documents were empty." for number in (12, 12, 1300, 7, 7)]
    corpora = [replace(own, warnings=[text]) for own, text in zip(run.corpora, empty, strict=True)]
    twice = [*run.analyses, replace(run.analyses[0], name="again")]
    wrong, read, short = warnings_of(replace(run, corpora=corpora, analyses=twice))
    assert wrong.wrong_setting
    assert wrong.text.startswith(
        "The filter ‘dictionary’ keeps only 60 of the 1,000 most frequent words in the analyses "
        "‘length’ and ‘again’ in the corpora ‘c0’, ‘c1’, ‘c2’ and 2 others."
    )
    assert read.text == (
        "12 documents were empty. This concerns the corpora ‘c0’ and ‘c1’ and, with other numbers, "
        "the corpora ‘c2’, ‘c3’ and ‘c4’."
    )
    assert short.text.startswith("You asked for the 100 most frequent words in the analyses")


def test_the_words_furthest_from_the_prediction_are_those_of_statsmodels():
    noise = np.random.default_rng(0)
    bits, lengths = noise.random(60), noise.integers(1, 15, 60).astype(float)
    words = word_list(WORDS, lengths=[None, *lengths[1:]], bits=bits)
    design = sm.add_constant(np.c_[np.log2(np.arange(1, 61)), bits])
    residuals = dict(zip(WORDS[1:], sm.OLS(lengths[1:], design[1:]).fit().resid, strict=True))
    ordered = sorted(residuals, key=residuals.get)

    brief, full = surprise_sections(result([analysis(lists=[words])]))

    assert brief.title == "Longer or shorter than predicted"
    assert brief.tables[0].rows == [[ordered[:-11:-1], ordered[:10]]]
    assert full.tables[0].rows[1][-1] == f"{residuals[ordered[-1]]:.1f}"


@pytest.mark.parametrize(("limit", "value"), [("MOST_BYTES", 30_000), ("MOST_CELLS", 10_000)])
def test_lists_that_do_not_fit_lose_their_rarest_words_and_say_so(monkeypatch, limit, value):
    monkeypatch.setattr(look_up, limit, value)
    lists = [word_list([f"w{n}" for n in range(20_000)], "large"), word_list(WORDS, "small")]
    large, small = look_up.packed_lists(
        result([analysis(lists=lists)], [corpus("large"), corpus("small")])
    )
    used = {"MOST_BYTES": len(large["data"] + small["data"]), "MOST_CELLS": 5 * large["words"]}
    assert value / 2 < used[limit] <= value
    assert f"holds the {large['words']:,} most frequent of the 20,000" in large["note"]
    assert (small["words"], small["note"]) == (60, "")


def test_names_and_words_stay_text_in_html():
    run = named_throughout(MARKUP)
    page, notebook = html.fromstring(page_text(run)), html.fromstring(notebook_html(run))
    assert page.xpath("//script/@type") == ["application/json", "application/json", "module"]
    assert len(page.xpath("//script")) == 3
    assert json.loads(page.xpath("//script")[0].text)["name"] == MARKUP
    assert not notebook.xpath("//script")
    assert MARKUP in page.text_content()
    assert MARKUP in notebook.text_content()


def test_names_and_words_stay_text_in_the_terminal():
    text = printed(summary(named_throughout("[/b]:smile:\x1b[2J\x9b\u202e")))
    assert r"[/b]:smile:\x1b[2J\x9b\u202e" in text
    assert not set(text) & set("\x1b\x9b\u202e😄")


def test_the_terminal_shows_the_words_first_and_the_answer_last():
    text = printed(summary(result([analysis(lists=[word_list(WORDS)], removed=1500)])))
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert lines[1:3] == ["kept w0 wo1 woo2", "1,500 dropped by dictionary"]
    assert lines[-1] == "So says length."


ARTICLE_TABLE = TextTable(
    "50% of a_b",
    [("Corpus", "text"), ("ρ\nmodel", "number"), ("Favours", "verdict")],
    [["Größe 😄"], [r"[x]{\y}&", "−0.1", Badge("λόγος")]],
    export="Main table",
)


def test_a_table_is_written_for_latex():
    lines = exports.latex(ARTICLE_TABLE).splitlines()
    assert r"\caption{50\% of a\_b}" in lines
    assert lines[5:-2] == [
        r"\begin{tabular}{lrl}",
        r"\toprule",
        r"Corpus & $\rho$ model & Favours \\",
        r"\midrule",
        r"\multicolumn{3}{l}{\emph{Größe 😄}} \\",
        r"{[}x{]}\{\textbackslash{}y\}\& & $-$0.1 & λόγος \\",
        r"\bottomrule",
    ]


def test_a_long_table_breaks_across_pages_in_latex():
    text = exports.latex(replace(ARTICLE_TABLE, rows=[ARTICLE_TABLE.rows[1]] * 100))
    assert (text.count("λόγος"), text.count("{longtable}"), text.count("{table}")) == (100, 2, 0)


def test_a_table_is_written_for_word():
    rows = [line for line in exports.rtf(ARTICLE_TABLE).splitlines() if line.endswith(r"\row")]
    assert [row.count(r"\cellx") for row in rows] == [3, 1, 3]
    assert [row.count(r"\intbl") for row in rows] == [3, 1, 3]
    # U+1F604 is the surrogates D83D DE04, which RTF takes as signed numbers.
    assert r"Gr\u246\'3f\u223\'3fe \u-10179\'3f\u-8700\'3f\cell" in rows[1]
    assert r"[x]\u123\'3f\u92\'3fy\u125\'3f&\cell" in rows[2]


def test_marked_tables_get_files_of_their_own(tmp_path):
    findings = Findings(sections=[Section("Main", tables=[ARTICLE_TABLE, ARTICLE_TABLE])])
    write_report(result([analysis(findings=findings)]), tmp_path)
    assert {file.name for file in (tmp_path / "tables").iterdir()} == {
        f"main-table{end}" for end in (".tex", ".rtf", "-2.tex", "-2.rtf")
    }


def test_an_analysis_with_a_fit_of_its_own_gets_no_list_from_another():
    plain = analysis(lists=[word_list(WORDS)])
    fitted = replace(plain, name="fit", findings=replace(plain.findings, fits_outcome=True))
    assert not [*surprise_sections(result([fitted]))]
    brief, _ = surprise_sections(result([fitted, plain]))
    assert len(brief.tables[0].rows) == 1
    assert brief.text.endswith("They are those of the analysis ‘length’.")


@pytest.mark.parametrize(("compared", "warnings"), [("abc", 1), ("ab", 0), ("c", 0)])
def test_an_analysis_of_unequal_corpora_is_warned_of(compared, warnings):
    corpora = [corpus("a", 1000), corpus("b", 1100), corpus("c", 5000)]
    found = warnings_of(result([replace(analysis(), corpora=[*compared])], corpora))
    assert len(found) == warnings
    assert all("from 1,000 tokens in ‘a’ to 5,000 in ‘c’" in own.text for own in found)


def test_corpora_named_after_their_languages_are_not_named_twice():
    corpora = [corpus("german"), corpus("French", language="French")]
    methods = methods_paragraphs(result([], corpora))[0]
    assert "There were 2 corpora, one each in German and French." in methods


def test_the_binned_figure_shows_each_predictors_label():
    bins = schema.Bins(predictor=(1, 2), outcome=(3, 4), error=(0.1, 0.1), words=(5, 5))
    models = {
        "aoa": ModelInfo(name="aoa", label="ages of acquisition", unit="years"),
        "bigram": ModelInfo(name="bigram", label="surprisal", unit="bits"),
        "own": ModelInfo(name="own", label="‘own’", unit="bits"),
    }
    facts = {"corpus": "novels", "outcome": "characters", "size": "full", "words": 10, "scores": {}}
    facts |= {"without_outcome": 0, "zero_bit_share": 0, "unigram_bins": bins, "context_bins": bins}
    samples = [schema.SampleFacts(model=name, **facts) for name in models]
    figure = draw_binned(samples, models, analysis().outcomes)
    titles = [axes.get_title("left").replace("\n", " · ") for axes in figure.axes]
    assert titles == ["aoa · ages of acquisition", "bigram · surprisal", "own"]
    assert "Mean of ages of acquisition in the bin (years)" in " ".join(
        t.get_text() for t in figure.texts
    )

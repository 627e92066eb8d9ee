from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest
import wordfreq

import ngramlab
from benchmarks.accuracy import accuracy, halves, wikipron
from ngramlab.plugin.registry import installed
from ngramlab_plugins.languages.named import NamedLanguage

language = ngramlab.Language.model_validate

# Name, code page, a form with its lemma, and words with a hyphen between their syllables.
FACTS = {
    "cs": ("czech", "cp1250", "ženy žena", "vlk mou-ka na-u-ka Br-no se-dm ško-la"),
    "de": ("german", "cp1252", "häuser haus", "Quel-le Bäu-me Mu-se-um Na-tion Feu-er be-en-den"),
    "en": ("english", "cp1252", "went go", "make ta-ble loved want-ed pi-a-no did-n't home-work"),
    "es": ("spanish", "cp1252", "casas casa", "ciu-dad pa-ís po-e-ta buey a-yer que y"),
    "fi": ("finnish", "cp1252", "talossa talo", "Suo-mi kor-ke-a hää-yö tie kau-pun-ki"),
    "fr": ("french", "cp1252", "chevaux cheval", "table oi-seau é-té que le cri-er na-ïf pied"),
    "hu": ("hungarian", "cp1250", "házak ház", "ma-gyar fi-ú könyv tűz-ol-tó"),
    "it": ("italian", "cp1252", "uomini uomo", "uo-mo pa-e-se fi-glio cit-tà mi-o qui"),
    "nl": ("dutch", "cp1252", "huizen huis", "nieuw mooi ru-ï-ne ijs the-a-ter ge-ëist"),
    "pl": ("polish", "cp1250", "kobiety kobieta", "nie-bo na-u-ka au-tor się pię-kny"),
    "pt": ("portuguese", "cp1252", "livros livro", "não sa-ú-de quei-jo ra-i-nha di-a pai"),
    "ro": ("romanian", "cp1250", "orașe oraș", "lupi soa-re ța-ră bă-iat co-dri zi"),
    "ru": ("russian", "cp1251", "книги книга", "мо-ло-ко мой ё-лка по-эт"),
    "sv": ("swedish", "cp1252", "böcker bok", "sjö te-a-ter sta-tion paus"),
    "tr": ("turkish", "cp1254", "kitaplar kitap", "sa-at ı-şık İs-tan-bul yol"),
    "uk": ("ukrainian", "cp1251", "м'яса м'ясо", "м'я-со У-кра-ї-на йо-го"),
}


@pytest.mark.parametrize("code", FACTS)
def test_names_and_code_pages(code):
    name, code_page, _, _ = FACTS[code]
    assert language(name.title()) == language(code)
    assert language(code).code_page == code_page


@pytest.mark.parametrize("code", FACTS)
def test_syllables(code):
    words = FACTS[code][3].split()
    forms = language(code).normalize(pa.array([word.replace("-", "") for word in words]))
    counted = dict(zip(words, language(code).syllables(forms), strict=True))
    assert counted == {word: word.count("-") + 1 for word in words}


def test_syllables_are_unknown_where_the_spelling_does_not_tell():
    forms = pa.array(["3d", "usw.", "dvd", ",", "мама", "", None, "a" * 1_000_000, "haus"])
    np.testing.assert_equal(language("de").syllables(forms), [*[np.nan] * 8, 1])


@pytest.mark.parametrize(("code", "word"), [("ru", "в"), ("pl", "z"), ("fr", "l'")])
def test_words_of_no_syllable(code, word):
    assert language(code).syllables(pa.array([word])).tolist() == [0]


def test_german_syllables_against_wikipron(shared):
    words = halves(wikipron(shared / "data" / "speech" / "wikipron-deu_latn_broad.tsv"))
    assert accuracy("de", words["held-out"]) >= 0.95


def test_each_language_has_a_dictionary():
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    assert set(FACTS) <= SUPPORTED_LANGUAGES


@pytest.mark.parametrize("code", ["de", "en", "fr", "it", "ro"])
def test_lemmas_come_from_the_dictionary_alone(code):
    form, lemma = FACTS[code][2].split()
    known, *unknown = language(code).lemmas(pa.array([form, "xqzungen", ",", "12", ""])).to_pylist()
    assert lemma in known
    assert unknown == [[]] * 4


def test_lemmas_of_both_letter_cases():
    found = language("de").lemmas(pa.array(["reden", "e-mails"])).to_pylist()
    assert set(found[0]) == {"reden", "rede"}
    assert "e-mail" in found[1]


def test_generic_has_no_lemmas():
    with pytest.raises(ngramlab.InputError, match="no lemmatiser"):
        language("generic").lemmas(pa.array(["a"]))


@pytest.mark.parametrize(
    ("code", "typed", "word"),
    [
        ("tr", "IŞIK", "ışık"),
        ("tr", "I\u0307zmir", "izmir"),
        ("de", "MAßE", "maße"),
        ("de", "’", "’"),
        ("en", "Don’t", "don't"),
        ("uk", "Мʼясо", "м'ясо"),
        ("uk", "В\x69н \x69 \x49ван Linux XVII", "в\u0456н \u0456 \u0456ван linux xvii"),
        ("ro", "Ţară", "țară"),
        ("generic", "Don’t", "don't"),
    ],
)
def test_lower_case(code, typed, word):
    assert language(code).normalize(pa.array([typed])).to_pylist() == [word]


def test_turkish_capitals():
    assert [language("tr").capitalize(word) for word in ("izmir", "ışık")] == ["İzmir", "Işık"]


def test_the_best_lemma_keeps_a_capital_and_an_unknown_form():
    forms = pa.array(["Häuser", "Reden", "redet", "im", "Xqzt", ",", "12"])
    lemmas = ["Haus", "Rede", "reden", "in", "Xqzt", ",", "12"]
    assert language("de").best_lemmas(forms).to_pylist() == lemmas
    with pytest.raises(ngramlab.InputError, match="no lemmatiser"):
        language("generic").best_lemmas(forms[:0])


@pytest.mark.parametrize(
    "lemmas",
    [
        {"Hat": "Haben", "Wollen": "Wollen", "stand": "stehen", "Stand": "Stand", "Wolle": "Wolle"},
        {"wußte": "wissen", "faßte": "fassen", "Thränen": "Träne", "Hausthüren": "Haustür"},
        {"Haarmarkt": "Haarmarkt", "Herzensfilm": "Herzensfilm", "Regenausfällen": "Regenausfall"},
        {"Maße": "Maß", "Gasthöfen": "Gasthof", "Nachthimmels": "Nachthimmel"},
    ],
    ids=["homographs", "old spellings", "compound nouns", "not old spellings"],
)
def test_german_lemmas(lemmas):
    assert language("de").best_lemmas(pa.array([*lemmas])).to_pylist() == [*lemmas.values()]


def test_the_commonest_words_of_each_language_are_common():
    named = [own for own in installed().components("language") if issubclass(own, NamedLanguage)]
    assert len(named) == 16
    for own in named:
        assert len(set(own.commonest_words.split()) & set(wordfreq.top_n_list(own.name, 20))) == 10


@pytest.mark.parametrize("name", ["deutsch", "danish", "latvian", "est"])
def test_no_other_language_is_suggested_for_an_unknown_one(name):
    with pytest.raises(ngramlab.InputError) as raised:
        ngramlab.words(documents=["a b"], language=name)
    assert "did you mean" not in str(raised.value)
    assert "choose from cs, de, en" in str(raised.value)


def test_a_large_batch_gets_the_lemmas_of_small_ones(monkeypatch):
    language = ngramlab.Language.model_validate("de")
    forms = pa.array(["haustüren", "schulrat", "e-mails", "geht's", "essen", "xqzw", "im"])
    monkeypatch.setattr("ngramlab_plugins.languages.dictionary._WORTH_A_SET", 1 << 60)
    singly = [language.lemmas(forms[i : i + 1])[0].as_py() for i in range(len(forms))]
    monkeypatch.setattr("ngramlab_plugins.languages.dictionary._WORTH_A_SET", 1)
    assert language.lemmas(forms).to_pylist() == singly
    assert singly[0] == ["haustür"]


@pytest.mark.parametrize(
    ("code", "lemmas"),
    [
        (
            "de",
            {
                "schulratshäuser": "schulratshaus",
                "küchentürklinkenschrauben": "küchentürklinkenschraube",
                "mond-häuser": "mond-haus",
                "xqzw-häuser": None,
                "tür" * 22: None,
            },
        ),
        ("en", {"wolves'll": "wolf", "unwolfish": "unwolfish", "xqzw's": None, "-": None}),
        ("fr", {"chantaient-ils": "chanter", "pas": "pas"}),
    ],
)
def test_unlisted_forms_are_taken_apart(code, lemmas):
    found = language(code).lemmas(pa.array([*lemmas])).to_pylist()
    for own, (form, lemma) in zip(found, lemmas.items(), strict=True):
        assert lemma in own if lemma else own == [], form


def test_threads_that_lemmatise_at_once_get_their_own_lemmas():
    nouns = {"häuser": "haus", "bäume": "baum", "männer": "mann", "bücher": "buch"}
    starts = ["mond", "wald", "stadt", "winter", "garten", "wasser"]

    def check(start):
        found = language("de").lemmas(pa.array([start + form for form in nouns])).to_pylist()
        return all(start + lemma in own for own, lemma in zip(found, nouns.values(), strict=True))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(check, starts))

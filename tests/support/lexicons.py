"""Loading lexicons as a spec does, and writing files in their formats."""

import ngramlab


def lexicon(kind, path, **settings):
    where = "paths" if kind in ("textgrid", "bas-partitur") else "path"
    return ngramlab.Lexicon.model_validate({"type": kind, where: path, **settings})


def read(kind, path, language="de", **settings):
    """Return {column: {word: value}}."""
    table = lexicon(kind, path, **settings).load(ngramlab.Language.model_validate(language))
    columns = table.to_pydict()
    words = columns.pop("word")
    assert len(set(words)) == len(words)
    return {name: dict(zip(words, values, strict=True)) for name, values in columns.items()}


def saved(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def textgrid(tiers, long=True):
    """Write (name, [(start, end, label), ...]) tiers, followed by a tier of points."""

    def quoted(text):
        return '"' + text.replace('"', '""') + '"'

    start = min(intervals[0][0] for _, intervals in tiers)
    end = max(intervals[-1][1] for _, intervals in tiers)
    span = [("xmin = ", start), ("xmax = ", end)]
    lines = [*span, ("tiers? ", "<exists>"), ("size = ", len(tiers) + 1), ("item []:", "")]
    for number, (name, intervals) in enumerate(tiers, 1):
        lines += [(f"item [{number}]:\n class = ", '"IntervalTier"'), (" name = ", quoted(name))]
        lines += [*span, (" intervals: size = ", len(intervals))]
        for at, (low, high, label) in enumerate(intervals, 1):
            lines += [(f" intervals [{at}]:\n  xmin = ", low), ("  xmax = ", high)]
            lines += [("  text = ", quoted(label))]
    lines += [(f"item [{len(tiers) + 1}]:\n class = ", '"TextTier"'), (" name = ", '"words"')]
    lines += [*span, (" points: size = ", 1), (" points [1]:\n  number = ", end)]
    lines += [("  mark = ", '"H*"')]
    body = "".join(f"{label if long else ''}{value}\n" for label, value in lines)
    return f'File type = "ooTextFile"\nObject class = "TextGrid"\n\n{body}'


def partitur(words, rate=16000):
    """Write (spelling, SAMPA, [samples of each phone]) words between two pauses."""
    lines = ["LHD: Partitur 1.3", f"SAM: {rate}", "LBD:"]
    lines += [f"ORT:\t{at}\t{word[0]}" for at, word in enumerate(words)]
    lines += [f"KAN: {at} {word[1]}" for at, word in enumerate(words)]
    segments = [(at, length, "a") for at, word in enumerate(words) for length in word[2]]
    start = 0
    for at, length, phone in [(-1, 800, "<p:>"), *segments, (-1, 800, "<p:>")]:
        lines.append(f"MAU:\t{start}\t{length - 1}\t{at}\t{phone}")
        start += length
    return "\n".join(lines) + "\n"

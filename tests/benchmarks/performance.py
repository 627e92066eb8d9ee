"""Measures, and rewrites the figures in docs/performance.md.

    python tests/benchmarks/performance.py [PART...]

Parts that are not named keep their last results; with none named, all are measured. Any other
word, such as `render`, measures nothing.
"""

import json
import re
import sys
from pathlib import Path

import bootstrap
import formats
import inputs
import main_path
import paper
import scaling
import sweep
import toolkit
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator
from timing import SCRATCH

PAGE = Path(__file__).parents[2] / "docs" / "performance.md"
PARTS = {
    "main": main_path.measure,
    "bootstrap": bootstrap.measure,
    "toolkit": lambda: toolkit.measure(inputs.german_text(), SCRATCH),
    "formats": formats.measure,
    "scaling": scaling.measure,
    "paper": paper.measure,
    "sweep": sweep.measure,
}


def table(header, rows):
    lines = [header, ["---", *["---:"] * (len(header) - 1)], *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def relation(ratio, is_limit):
    decimals = (ratio < 20) + (ratio < 2)
    return f"{1 / ratio:.2f} × the time" if is_limit else f"{ratio:.{decimals}f} × as fast"


def cost(seconds, peak):
    time = f"{seconds:.3g} s" if seconds >= 0.1 else f"{seconds * 1e3:.3g} ms"
    return f"{time}, {peak / 1e9:.2f} GB" if peak else time


def comparisons(rows):
    def cells(row):
        target = row["target"]
        is_limit = (target or row["ratio"]) < 1
        missed = "" if not target or row["ratio"] >= target else ", **missed**"
        words = f", {row['words']:,} words" if "words" in row else ""
        return [
            f"{row['job'][0].upper()}{row['job'][1:]}{words}"
            + (f" ({row['note']})" if row.get("note") else ""),
            cost(row["seconds"], row.get("peak_bytes")),
            f"{row['against']}: {cost(row['peer_seconds'], row.get('peer_peak_bytes'))}",
            relation(row["ratio"], is_limit),
            f"{1 / target if is_limit else target:g}{missed}" if target else "",
        ]

    return table(["Job", "ngramlab", "Against", "Ratio", "Goal"], map(cells, rows))


def store(size):
    return (
        f"{size['rows']:,} rows at {size['runs'] / size['rows']:.2f} bytes each, "
        f"or {size['all'] / size['rows']:.2f} with the vocabulary"
    )


def scaling_section(found):
    texts = [
        [
            f"{t['tokens']:,}",
            cost(t["seconds"], t["peak_bytes"]),
            f"{1e9 * t['seconds'] / t['tokens']:.0f}",
        ]
        for t in found["texts"]
    ]
    return "\n\n".join(
        [
            table(["Tokens, under `--memory 4GB`", "`words`", "ns a token"], texts),
            comparisons(found["rows"]),
            f"The German text's count store has {store(found['german_store'])}.",
        ]
    )


def paper_section(found):
    parts, by_rows = paper.projection(found), paper.ROWS / found["rows"]
    rows = [
        [title, f"{s:.0f}", f"× {factor:.1f}" * (factor > 1), f"{s * factor / 60:.1f}"]
        for title, (s, factor) in parts.items()
        if s >= 1
    ]
    rows.append(["**All**", "", "", f"**{sum(s * f for s, f in parts.values()) / 60:.0f}**"])
    plainly = sum(s * (by_rows if factor > 1 else 1) for s, factor in parts.values()) / 60
    return (
        f"{table(['Stage', 'Measured seconds', 'Scaled', 'Projected minutes'], rows)}\n\n"
        f"With all the sweeps' work scaled by rows, it would be {plainly:.0f} minutes. "
        f"The projected disk is {paper.projected_disk(found) / 1e9:.0f} GB: the runs, the bigrams "
        "with their exchange, and the measured peak for all that is kept per word.\n\n"
        f"The measured run read {found['rows']:,} rows into {found['runs']} runs of "
        f"{found['run_bytes'] / found['rows']:.1f} bytes a row, and its three sizes had "
        f"{found['ngram_types']:,} bigram and trigram types. It took {found['seconds']:.0f} s, "
        f"{found['stages']['Reading counts']:.0f} of them for reading the folds. "
        f"It peaked at {found['peak_bytes'] / 1e9:.1f} GB of memory "
        f"and {found['disk'] / 1e9:.0f} GB of disk. "
        f"As a count store, its folds have {store(found['store'])}."
    )


def sweep_section(rows):
    groups, sections = {}, []
    for row in rows:
        groups.setdefault(row["group"], {}).setdefault(row["feature"], {})[row["size"]] = row
    figure = Figure(figsize=(10, 2.8), layout="constrained")
    for axes, (group, features) in zip(
        figure.subplots(1, len(groups), sharex=True, sharey=True), groups.items(), strict=True
    ):
        base = next(iter(features.values()))
        columns = sorted(base, key=lambda column: column not in inputs.SIZES)
        distance = {
            name: max(r["seconds"] / base[size]["seconds"] for size, r in sizes.items())
            for name, sizes in features.items()
        }
        lines = [
            [
                name,
                *(
                    cost(r["seconds"], r["peak_bytes"]) if (r := features[name].get(size)) else ""
                    for size in columns
                ),
                f"{distance[name]:.1f}",
            ]
            for name in sorted(features, key=distance.get, reverse=True)
        ]
        sections += [
            f"### {group.capitalize()}",
            table(["Feature", *columns, f"Worst ratio to {next(iter(features))}"], lines),
        ]
        for sizes in [*features.values(), base]:
            style = (
                {"color": "black", "marker": "o"}
                if sizes is base
                else {"color": "0.65", "linewidth": 0.7, "marker": "."}
            )
            axes.loglog(
                [tokens for size, tokens in inputs.SIZES.items() if size in sizes],
                [sizes[size]["seconds"] for size in inputs.SIZES if size in sizes],
                **style,
            )
        axes.set(title=group.capitalize(), xlabel="Tokens")
    figure.axes[0].set_ylabel("Seconds")
    figure.axes[0].yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    figure.axes[0].yaxis.set_major_formatter("{x:g}")
    figure.axes[0].yaxis.set_minor_formatter("")
    figure.savefig(PAGE.with_name("performance.png"), dpi=110)
    return "\n\n".join(sections)


SECTIONS = {"scaling": scaling_section, "paper": paper_section, "sweep": sweep_section}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        if part in PARTS:
            (SCRATCH / f"{part}.json").write_text(json.dumps(PARTS[part]()))
    page = PAGE.read_text(encoding="utf-8")
    for part in PARTS:
        if (saved := SCRATCH / f"{part}.json").exists():
            before, _, after = re.split(f"(?s)<!-- {part} -->(.*?)<!-- end -->", page)
            text = SECTIONS.get(part, comparisons)(json.loads(saved.read_text()))
            page = f"{before}<!-- {part} -->\n\n{text}\n\n<!-- end -->{after}"
    PAGE.write_text(page, encoding="utf-8")

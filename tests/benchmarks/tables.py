"""The rows and tables in which benchmarks report. A row is a list of cells."""

COMPARISON = ["Job", "ngramlab", "Against", "Ratio"]


def as_fast(job, ours, against, theirs):
    """Compare two timings by how many times as fast ours is."""
    ratio = theirs.seconds / ours.seconds
    decimals = 1 if ratio < 20 else 0
    return [job, str(ours), f"{against}: {theirs}", f"{ratio:.{decimals}f} × as fast"]


def as_long(job, ours, against, theirs):
    """Compare two timings by how many times as long ours takes."""
    ratio = ours.seconds / theirs.seconds
    return [job, str(ours), f"{against}: {theirs}", f"{ratio:.2f} × the time"]


def alone(job, figure):
    return [job, str(figure), "", ""]


def markdown(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)

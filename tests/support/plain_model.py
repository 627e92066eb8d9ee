"""The method in plain dictionaries, sharing no code with the product."""

from collections import Counter, defaultdict
from fractions import Fraction
from math import log2

START, END = ("start",), ("end",)


def count_ngrams(documents, order):
    table = Counter()
    for document in filter(None, documents):
        padded = [START] * (order - 1) + list(document) + [END]
        table.update(tuple(padded[i : i + order]) for i in range(len(padded) - order + 1))
    return table


class PlainModel:
    """ML, Witten-Bell or Kneser-Ney (discount 3/4) in exact fractions."""

    def __init__(self, table, smoothing, min_count=1):
        self.table = {gram: count for gram, count in table.items() if count >= min_count}
        self.smoothing = smoothing
        self.order = len(next(iter(table)))
        self.followers = defaultdict(Counter)
        for gram, count in self.table.items():
            for first in range(self.order):
                self.followers[gram[first:-1]][gram[-1]] += count
        self.followers = dict(self.followers)
        self.counts = self.followers.get((), Counter())
        self.tokens = self.counts.total()

    def probability(self, word, context, is_top=True):
        seen = self.followers.get(context, Counter())
        if context:
            lower = self.probability(word, context[1:], is_top=False)
        else:
            lower = Fraction(1, len(self.counts))
        if not seen:
            return lower
        if self.smoothing == "ml":
            return Fraction(seen[word], seen.total())
        if self.smoothing == "witten-bell":
            return (seen[word] + len(seen) * lower) / (seen.total() + len(seen))
        if context[:2] == (START, START):
            return lower
        if not is_top and context[:1] != (START,):
            longer = (words for h, words in self.followers.items() if h and h[1:] == context)
            seen = Counter(w for words in longer for w in words)
        discount = Fraction(3, 4)
        return (max(seen[word] - discount, 0) + discount * len(seen) * lower) / seen.total()

    def context_probability(self, context):
        probability = Fraction(self.followers[context].total(), self.tokens)
        for j, word in enumerate(context):
            seen = self.followers.get(context[:j], Counter())
            if seen[word]:
                likelihood = Fraction(seen[word], seen.total())
                probability *= self.probability(word, context[:j]) / likelihood
        return probability

    def values(self, weighting="empirical", measure="surprisal", held_out=None):
        """Return count, unigram bits and context bits by word."""
        rows = defaultdict(list)
        for gram, count in (self.table if held_out is None else held_out).items():
            context, word = gram[:-1], gram[-1]
            if word is not END and self.counts[word]:
                probability = self.probability(word, context)
                weight = count
                if weighting != "empirical":
                    weight = probability * self.context_probability(context)
                rows[word].append((weight, -log2(probability)))
        values = {}
        for word, pairs in rows.items():
            unigram = self.probability(word, ())
            bits = sum(weight * s for weight, s in pairs)
            if measure == "cch":
                bits = sum(weight * s * s for weight, s in pairs) / bits if bits else 0.0
            else:
                bits /= unigram if weighting == "model" else sum(weight for weight, _ in pairs)
            values[word] = (self.counts[word], -log2(unigram), float(bits))
        return values

"""Rebuild lettergroepen.txt and testwoorden.txt; needs `pip install wordfreq==3.1.1`."""

import re
from collections import Counter
from pathlib import Path

from wordfreq import top_n_list, word_frequency

CREDIT = """\
# Licence: CC BY-SA 4.0, https://creativecommons.org/licenses/by-sa/4.0/
# Derived by rebuild.py from the Dutch list of wordfreq 3.1.1 by Robyn Speer,
# https://doi.org/10.5281/zenodo.7199437. wordfreq draws on Wikipedia, ParaCrawl, OpenSubtitles,
# the Leeds Internet Corpus, Google Books Ngrams and SUBTLEX-NL (Keuleers, Brysbaert and New,
# 2010), which is freely available data.
"""


def write(name: str, about: str, lines: list[str]) -> None:
    text = f"# {about}\n{CREDIT}" + "\n".join(lines) + "\n"
    Path(__file__).with_name(name).write_text(text, encoding="utf-8", newline="\n")


def main() -> None:
    words = [word for word in top_n_list("nl", 50_000) if re.fullmatch("[a-z]+", word)]
    # The commonest words stay in: a table without "de" or "het" would not describe Dutch.
    test_words = words[100:10_000:10]
    held_out = {*test_words, "blauw", "bloed"}
    triples: Counter[str] = Counter()
    for word in words:
        if word not in held_out:
            padded, per_billion = f"__{word}_", round(1e9 * word_frequency(word, "nl"))
            for start in range(len(word) + 1):
                triples[padded[start : start + 3]] += per_billion
    counts = {triple: round(count / 1000) for triple, count in sorted(triples.items())}
    write(
        "lettergroepen.txt",
        "Letter triples per million Dutch words; _ is the edge of a word.",
        [f"{triple} {count}" for triple, count in counts.items() if count],
    )
    write("testwoorden.txt", "Dutch words that were left out of lettergroepen.txt.", test_words)


if __name__ == "__main__":
    main()

"""Time and memory of `crossdoc`, and what the search for neighbours loses."""

import argparse
import resource
from time import process_time

import numpy as np

import crossdoc
from benchmarks.forum_writings import read_forum
from benchmarks.reporting import start
from diarize.datasets.corpus import read_corpus
from diarize.datasets.loading import data_folder
from diarize.evaluation.tables import Grid
from diarize.text.document import prepare
from diarize.writers import load_model, profile
from diarize.writers.links import MAX_EXACT, score_pairs
from diarize.writers.model import FILES
from recipes.sliver import sized

# A short text ends with the first sentence that takes it to so many words.
SHORT_WORDS = 60


def english_texts():
    return [w.text for w in read_corpus(sorted((data_folder() / "authors").glob("*-en.jsonl")))]


def short_texts(texts, count):
    pieces = []
    for text in texts:
        piece = []
        for word in text.split():
            piece.append(word)
            if len(piece) >= SHORT_WORDS and word.endswith("."):
                pieces.append(" ".join(piece))
                piece = []
    return [pieces[index] for index in np.random.default_rng(0).permutation(len(pieces))[:count]]


def timed(texts):
    """The processor time of `cluster`, and the peak memory of the process so far."""
    started = process_time()
    crossdoc.cluster(texts)
    seconds = process_time() - started
    words = sum(len(text.split()) for text in texts) / len(texts)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    row = [f"{len(texts):,} of {words:.0f} words", f"{seconds:.1f} s", f"{peak:.1f} GB"]
    return Grid(["Texts", "Processor time", "Peak memory"], [row])


def essays(_):
    writings = read_corpus([data_folder() / "authors" / "students-en.jsonl"])
    return {"Essays": timed([writing.text for writing in writings[:200]])}


def short(args):
    posts = [writing.text for writing in read_forum(data_folder() / "forum")]
    texts = short_texts(english_texts() + posts, sized(max(args.count), 30))
    grids = [timed(texts[:count]) for count in sorted(args.count)]
    return {"Short texts": Grid(grids[0].header, [grid.rows[0] for grid in grids])}


def neighbours(_):
    """How many of the best links of the exact method the search for neighbours keeps."""
    model, texts = load_model(), short_texts(english_texts(), sized(MAX_EXACT, 60))
    prose = (prepare(text, language="en").prose for text in texts)
    profiles, rankings = profile([own for own in prose if own], "en", model.network), []
    for limit in (MAX_EXACT, 0):
        pairs = score_pairs(
            profiles, "en", model, lambda *_: None, max_exact=limit
        ).reported.ranked()
        rankings.append(list(map(frozenset, zip(pairs.first, pairs.second, strict=True))))
    exact, near = rankings
    rows = [
        [
            f"{top:,}",
            *(f"{len(set(exact[:top]) & set(own)) / top:.0%}" for own in (near, near[:top])),
        ]
        for top in (100, 500, 1000)
    ]
    return {"Neighbours": Grid(["Best links", "Kept", "Again among so many best"], rows)}


def main():
    parts = {part.__name__: part for part in (essays, short, neighbours)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument(
        "--count", type=int, nargs="+", default=[50_000], help="numbers of short texts"
    )
    run = start(__file__, parser)
    for name in run.args.only:
        run.save(parts[name](run.args), models=[FILES["prose"]], timed=name != "neighbours")


if __name__ == "__main__":
    main()

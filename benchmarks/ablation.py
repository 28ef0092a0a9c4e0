"""What each part of the core adds, on students' essays by writers that it has not seen.

A part is left out by putting a plainer step in its place. Nothing is trained again.
"""

import argparse
from dataclasses import replace

import numpy as np
from scipy.special import logsumexp
from threadpoolctl import threadpool_limits

from benchmarks.prose_sets import problems_of
from benchmarks.reporting import start
from diarize.evaluation.tables import Grid
from diarize.features.comparison import OTHER_TEXT
from diarize.features.matrices import one_hot
from diarize.features.table import Table
from diarize.models.presets import load_model
from diarize.pipeline.hmm import fit_hmm
from diarize.pipeline.partitions import embed
from diarize.training.examples import make_examples
from recipes.prose_corpora import split
from recipes.sliver import sized

CORPORA = ("university-uk-en", "school-en", "learners-en")
COUNTS = {"honest": 200, "classmate": 120, "report": 80}


def without_measures(network, is_dropped):
    """`network` with some measures of its comparison held at their means."""
    kept = [not is_dropped(name) for name in network.measures["pair"]]
    first = network.weights["pair measures"] * np.array(kept, np.float32)[:, None]
    return replace(network, weights={**network.weights, "pair measures": first})


def with_network(analysis, network):
    return replace(analysis, sentences=replace(analysis.sentences, network=network))


def without_percentiles(analysis):
    table = analysis.outlier_table
    kept = [not name.startswith("relational") for name in table.names]
    return logsumexp(analysis.core.outliers.log_odds(Table(table.names, table.values * kept)))


def hmm_labels(analysis, k, seams=None, with_comparison=True):
    first, blocks = analysis.start(k), analysis.blocks
    table = analysis.emissions_table(first)
    evidence = analysis.core.regressions["emissions"].values(table).reshape(-1, k) * with_comparison
    points = embed(analysis.same_author, blocks.shares)[:, :k]
    strengths = blocks.strengths if seams is None else np.full(len(blocks) - 1, seams)
    return fit_hmm(points, evidence, strengths, first).labels


def bcubed(example, analysis, labels):
    """By words, of the `labels` of the blocks of `analysis`."""
    found = one_hot(labels[analysis.blocks.of_sentence]) * analysis.sentences.words
    overlaps = found @ one_hot(example.authors).T / found.sum()
    precision, recall = ((overlaps**2 / overlaps.sum(a, keepdims=True)).sum() for a in (1, 0))
    return 2 * precision * recall / (precision + recall)


def variants(network):
    """By name: a change to the analysis, the check's statistic, and the labels for k authors."""
    counted = without_measures(network, lambda name: name.startswith("embedding"))
    learned = without_measures(network, lambda name: not name.startswith(("embedding", "size")))
    whole = (lambda a: logsumexp(a.candidate_odds), lambda a, k: a.labels(k))

    def same(analysis):
        return analysis

    return {
        "All of it": (same, *whole),
        "Without the sentence embeddings": (lambda a: with_network(a, counted), *whole),
        "Without the counted measures": (lambda a: with_network(a, learned), *whole),
        "Without the relational percentiles": (same, without_percentiles, None),
        "Without the outlier scorer": (same, lambda a: a.outlier_table[OTHER_TEXT].max(), None),
        "Without the HMM: linkage alone": (same, None, lambda a, k: a.partitions[k]),
        "The HMM without seams": (same, None, lambda a, k: hmm_labels(a, k, seams=0.2)),
        "The HMM without the comparison": (same, None, lambda a, k: hmm_labels(a, k, None, False)),
    }


def figures(examples, change, statistic, labels):
    """The share caught at 5% of the honest texts, and BCubed F of reports and of passages."""
    of = {
        kind: [(e, change(e.analysis)) for name, e in examples if name == kind] for kind in COUNTS
    }
    found = [np.nan] * 3
    if statistic:
        honest, spliced = (
            [statistic(a) for e, a in of[kind] if e.document.words >= sized(200, 0)]
            for kind in ("honest", "classmate")
        )
        found[0] = np.mean(np.greater(spliced, np.quantile(honest, 0.95)))
    for column, kind in enumerate(("report", "classmate") if labels else (), 1):
        scores = [bcubed(e, a, labels(a, e.n_authors)) for e, a in of[kind] if e.n_authors > 1]
        found[column] = np.mean(scores)
    return found


@threadpool_limits.wrap(1)
def main():
    run, model = start(__file__, argparse.ArgumentParser(description=__doc__)), load_model("prose")
    compared, found = variants(model.core.network), []
    for corpus in CORPORA[: sized(None, 1)]:
        named = problems_of(split().measured[corpus], {n: sized(c, 4) for n, c in COUNTS.items()})
        problems = [replace(problem, corpus=name, group="") for name, problem in named]
        made = make_examples(problems, model.core, prose_only=True)
        examples = [(example.problem.corpus, example) for example in made]
        found.append([figures(examples, *variant) for variant in compared.values()])
    rows = [
        [
            name,
            *(
                "" if np.isnan(v) else f"{v:{f}}"
                for v, f in zip(own, (".1%", ".3f", ".3f"), strict=True)
            ),
        ]
        for name, own in zip(compared, np.mean(found, axis=0), strict=True)
    ]
    heads = ["The core", "A passage caught", "Group reports, BCubed F", "A passage, BCubed F"]
    run.save({"Ablation": Grid(heads, rows)}, models=[model])


if __name__ == "__main__":
    main()

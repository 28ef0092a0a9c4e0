"""The systems of PAN 2016 that end with k-means or a threshold, and crossdoc's sample."""

import crossdoc
from crossdoc.evaluation import Answer, compare, load
from diarize.evaluation import Comparison, Entrant

PROBLEMS = load("sample")


def test_mansoorizadeh_forms_twenty_clusters_and_links_only_inside_them():
    texts = [text for problem in PROBLEMS for text in problem.texts]
    found = crossdoc.cluster(texts, method="mansoorizadeh", language="en")
    links = crossdoc.rank_links(texts, method="mansoorizadeh", language="en").links
    assert found.n_authors == 20
    assert {found.labels[link.first] == found.labels[link.second] for link in links} == {True}
    authors = [(problem.name, author) for problem in PROBLEMS for author in problem.truth]
    assert all(authors[link.first] == authors[link.second] for link in links[:3])
    assert "reconstructed" in " ".join(found.notes)


def test_vartapetiance_joins_a_chain_of_links():
    def text(number, the, of):
        words = ["the"] * the + ["of"] * of + ["we"] * (20 - the - of)
        return " ".join(f"{word} {'bcdf'[number]}a{chr(97 + n)}" for n, word in enumerate(words))

    texts = [text(0, 20, 0), text(1, 14, 6), text(2, 9, 11), text(3, 0, 0)]
    found = crossdoc.cluster(texts, method="vartapetiance", language="en")
    assert found.labels == (0, 0, 0, 1)
    assert sorted((link.first, link.second) for link in found.links) == [(0, 1), (1, 2)]


def test_a_clustering_method_is_tuned_and_its_table_loads_again(tmp_path):
    def dealt(problem, hands):
        return Answer([index % hands for index in range(len(problem.texts))])

    table = compare({"dealt": Entrant(dealt, parameters={"hands": [2, 3]})}, "sample")
    assert [fold["values"] for fold in table.manifest["methods"]["dealt"]["tuned"]] == [
        {"hands": 3}
    ] * 5
    table.save(tmp_path)
    assert "model-written" in Comparison.load(tmp_path).to_markdown() == table.to_markdown()

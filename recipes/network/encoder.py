"""Train the sentence encoder by contrast, on spans by writers who wrote on near topics."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from torch import Tensor
from torch.nn import functional

from diarize.datasets.corpus import Writing
from diarize.languages import LANGUAGES, lists_for
from diarize.network import layers
from diarize.network.layers import LINK_WIDTH, SENTENCE_WIDTH, STYLE_WIDTH, TOKEN_WIDTH
from diarize.network.model import UNKNOWN_WORD, embedding_rows, tokenised
from recipes.network.optimising import DEVICE, Parameters, linear_layers, optimise
from recipes.prose_corpora import Prose, corpus_shares

# A word has a row of its own if it is among so many of its language, and this many writers use it.
_WORDS, _WORDS_OF_ENGLISH, _LEAST_WRITERS = 900, 2500, 8
_BATCH_TOKENS, _WRITERS_OF_A_GROUP = 32_768, 24
_SPAN_TOKENS = (50, 520)
# A corpus of few writers is drawn less often, or the encoder would learn them one by one.
_WRITERS_POWER, _TOKENS_POWER = 0.25, 0.6
_NEAREST, _TOPIC_AXES = 96, 96
_WORD_DROPOUT, _TOKEN_DROPOUT = 0.25, 0.1
# The writer's embedding also learns from two spans of one text, where the writer has no other.
_SAME_TEXT_AS_SAME_WRITER = 0.25
_LINK_LOSS, _PARAGRAPH_LOSS = 0.15, 0.3


class Tokens(NamedTuple):
    """A text's `embedding_rows`, where each sentence starts and the last ends, and its layout."""

    rows: NDArray[np.int32]
    edges: NDArray[np.int64]
    opens_paragraph: NDArray[np.bool_]


def _records(writing: Writing, prose: Prose) -> NDArray[np.void]:
    return tokenised(prose.sentences, lists_for(writing.language, LANGUAGES)).tokens


def choose_vocabulary(texts: Mapping[Writing, Prose]) -> NDArray[np.uint32]:
    """The hashes of the words that most writers use, counted as often as their corpus is drawn."""
    shares = corpus_shares(texts)
    firsts = {(writing.corpus, writing.author): writing for writing in texts}.values()
    sizes, used = Counter(w.corpus for w in firsts), defaultdict(list)
    for writing in firsts:
        words = np.unique(_records(writing, texts[writing])["lower"])
        weight = shares[writing.corpus] / sizes[writing.corpus]
        used[writing.language].append((words, np.full(len(words), weight)))
    chosen = []
    for language, found in used.items():
        words, weights = map(np.concatenate, zip(*found, strict=True))
        words, which, writers = np.unique(words, return_inverse=True, return_counts=True)
        order = np.argsort(-np.bincount(which, weights), kind="stable")
        order = order[writers[order] >= _LEAST_WRITERS]
        chosen.append(words[order[: _WORDS_OF_ENGLISH if language == "en" else _WORDS]])
    return np.unique(np.concatenate(chosen)).astype(np.uint32)


def _nearest_in_topic(stems: Sequence[NDArray]) -> NDArray[np.int64]:
    """Texts by neighbours, by latent semantic analysis of the hashes of their content words."""
    rows = np.repeat(np.arange(len(stems)), [len(own) for own in stems])
    cells = (rows, (np.concatenate(stems) % 2**16).astype(int))
    counts = sparse.csr_matrix((np.ones(len(rows), np.float32), cells), (len(stems), 2**16))
    analysis = TruncatedSVD(min(_TOPIC_AXES, len(stems)), n_iter=2, random_state=0)
    topics = normalize(analysis.fit_transform(TfidfTransformer().fit_transform(counts)))
    count = min(_NEAREST, len(stems))
    chunks = np.array_split(topics, len(topics) // 1000 + 1)
    return np.vstack([np.argpartition(-c @ topics.T, count - 1)[:, :count] for c in chunks])


@dataclass(frozen=True, eq=False)
class Pool:
    """The texts of one corpus in one language.

    Attributes:
        share: How often it is drawn.
        texts: Their tokens.
        writers: The number of each text's writer.
        works: For each writer, the numbers of their texts.
        nearest: For each text, those nearest in topic.
    """

    share: float
    texts: list[Tokens]
    writers: NDArray[np.int64]
    works: list[NDArray[np.int64]]
    nearest: NDArray[np.int64]


def pools_of(texts: Mapping[Writing, Prose], vocabulary: NDArray[np.uint32]) -> dict[str, Pool]:
    """By corpus and language."""
    grouped, pools = defaultdict(list), {}
    for writing in texts:
        grouped[writing.corpus, writing.language].append(writing)
    for (corpus, language), writings in grouped.items():
        tokens, stems = [], []
        for writing in writings:
            records = _records(writing, texts[writing])
            edges = np.append(np.flatnonzero(records["newline"]), len(records))
            opens = np.array(texts[writing].opens_paragraph)
            tokens.append(Tokens(embedding_rows(records, vocabulary), edges, opens))
            stems.append(np.unique(records["stem"][records["word"] & ~records["function"]]))
        writers = np.unique([writing.author for writing in writings], return_inverse=True)[1]
        works = np.split(writers.argsort(kind="stable"), np.bincount(writers).cumsum()[:-1])
        share = len(works) ** _WRITERS_POWER * sum(len(t.rows) for t in tokens) ** _TOKENS_POWER
        pools[f"{corpus} {language}"] = Pool(
            share, tokens, writers, works, _nearest_in_topic(stems)
        )
    return pools


class _Span(NamedTuple):
    tokens: Tokens
    start: int
    end: int
    text: int
    writer: int


def _run(edges: NDArray, low: int, high: int, rng: np.random.Generator) -> tuple[int, int]:
    """Sentences between `low` and `high`, of a length drawn from _SPAN_TOKENS if there is room."""
    size = _SPAN_TOKENS[0] * (_SPAN_TOKENS[1] / _SPAN_TOKENS[0]) ** rng.random() ** 0.8
    last = max(int(edges.searchsorted(edges[high] - size)), low + 1)
    start = low + int(rng.random() * (min(last, high) - low))
    return start, min(int(edges.searchsorted(edges[start] + size)), high)


def _group(pool: Pool, offset: int, rng: np.random.Generator) -> list[_Span]:
    """Of each writer: two spans of a text on the group's topic, and one of another text."""
    near = rng.permutation(pool.nearest[rng.integers(len(pool.texts))])
    firsts = np.sort(np.unique(pool.writers[near], return_index=True)[1])
    spans = []
    for text in near[firsts[:_WRITERS_OF_A_GROUP]].tolist():
        writer, size = pool.writers[text], len(pool.texts[text].edges) - 1
        cut = min(max(round(size * rng.uniform(0.25, 0.75)), 1), size - 1)
        ranges = [(text, 0, cut), (text, cut, size)]
        if len(others := pool.works[writer][pool.works[writer] != text]):
            other = others[rng.integers(len(others))]
            ranges.append((other, 0, len(pool.texts[other].edges) - 1))
        for own, low, high in ranges:
            tokens = pool.texts[own]
            run = _run(tokens.edges, low, high, rng)
            spans.append(_Span(tokens, *run, offset + own, offset + writer))
    return spans


def draw_batch(pools: Sequence[Pool], rng: np.random.Generator) -> dict[str, Tensor]:
    """Spans of a few groups, padded with separators to _BATCH_TOKENS."""
    shares = np.array([pool.share for pool in pools])
    spans: list[_Span] = []
    sizes: list[int] = []
    while sum(sizes) < _BATCH_TOKENS:
        number = rng.choice(len(pools), p=shares / shares.sum())
        spans += _group(pools[number], number << 20, rng)
        sizes = [s.tokens.edges[s.end] - s.tokens.edges[s.start] for s in spans]
    spans = spans[: np.cumsum(sizes).searchsorted(_BATCH_TOKENS)]
    lengths = np.concatenate([np.diff(s.tokens.edges[s.start : s.end + 1]) for s in spans])
    rows, is_token = np.zeros((_BATCH_TOKENS, 3), np.int64), np.zeros(_BATCH_TOKENS, np.float32)
    used = [s.tokens.rows[s.tokens.edges[s.start] : s.tokens.edges[s.end]] for s in spans]
    rows[: lengths.sum()], is_token[: lengths.sum()] = np.concatenate(used), 1
    is_token[lengths.cumsum() - lengths] = 0
    sentences = np.repeat(np.arange(len(lengths) + 1), [*lengths, _BATCH_TOKENS - lengths.sum()])
    layouts = [
        np.append(s.tokens.opens_paragraph, True)[s.start : s.end + 1].astype("f4") for s in spans
    ]
    counts = [span.end - span.start for span in spans]
    arrays = {
        "rows": rows,
        "is_token": is_token[:, None],
        "sentences": np.where(is_token > 0, sentences, len(lengths)),
        "lengths": (lengths - 1).astype(np.float32)[:, None],
        "spans": np.repeat(np.arange(len(spans)), counts),
        "layout": np.concatenate([np.stack([own[:-1], own[1:]], axis=1) for own in layouts]),
        "has_paragraphs": np.repeat([s.tokens.opens_paragraph[1:].any() for s in spans], counts),
        "texts": np.array([span.text for span in spans]),
        "writers": np.array([span.writer for span in spans]),
    }
    return {name: torch.from_numpy(values).to(DEVICE) for name, values in arrays.items()}


def _initial(vocabulary: NDArray[np.uint32]) -> Parameters:
    torch.manual_seed(0)
    sizes = dict.fromkeys(layers.CONVOLUTIONS, (3 * TOKEN_WIDTH, 2 * TOKEN_WIDTH)) | {
        "states": (TOKEN_WIDTH, SENTENCE_WIDTH),
        "style": (SENTENCE_WIDTH, 2 * STYLE_WIDTH),
        "links": (SENTENCE_WIDTH, 2 * LINK_WIDTH + 2),
    }
    weights = linear_layers(sizes)
    weights["states bias"] -= 0.3
    weights["links"] *= 0.2
    weights["embeddings"] = 0.3 * torch.randn(UNKNOWN_WORD + 1 + len(vocabulary), TOKEN_WIDTH)
    # For each of the two embeddings: how the logit's scale and offset grow with a span's length.
    weights["temperature"] = torch.tensor([[1.2, 0.1, 0.0]] * 2)
    return weights


def _sentence_vectors(weights: Parameters, batch: Mapping[str, Tensor]) -> Tensor:
    halved = {name: values.bfloat16() for name, values in weights.items() if name != "embeddings"}
    embedded = functional.embedding_bag(batch["rows"], weights["embeddings"], mode="sum")
    found = layers.token_states(torch, halved, embedded.bfloat16(), batch["is_token"].bfloat16())
    sums = found.new_zeros(len(batch["lengths"]) + 1, SENTENCE_WIDTH)
    return sums.index_add(0, batch["sentences"], found)[:-1].float()


def _contrast(logits: Tensor, positives: Tensor, negatives: Tensor) -> Tensor:
    """InfoNCE of each positive pair, which has a weight, against its row's negatives."""
    rivals = logits.masked_fill(~negatives, -1e4).logsumexp(1, keepdim=True)
    return (functional.softplus(rivals - logits) * positives).sum() / positives.sum().clamp(min=1)


def losses(weights: Parameters, batch: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The terms of the loss on `batch`."""
    vectors, spans = _sentence_vectors(weights, batch), batch["spans"]
    members = functional.one_hot(spans).T.float()
    tokens = members @ batch["lengths"]
    styles = layers.style_embeddings(torch, weights, members @ vectors, tokens)
    styles = functional.normalize(styles, dim=2).transpose(0, 1)
    base, slope, offset = weights["temperature"].T[..., None, None]
    size = torch.log(tokens / 200)
    scale = torch.exp(base + slope * size)
    logits = styles @ styles.mT * scale * scale.mT + offset * size.T
    same_text, same_writer = (batch[name][:, None] == batch[name] for name in ("texts", "writers"))
    other_work = same_writer & ~same_text
    same_text = same_text & ~torch.eye(len(tokens), dtype=torch.bool, device=DEVICE)
    only_work = same_text & ~other_work.any(1, keepdim=True)

    follows, leads, layout = layers.sentence_links(torch, weights, vectors)
    inner = torch.nonzero(spans[1:] == spans[:-1])[:, 0]
    # Rivals come from the same part of the batch, and so mostly from the same group.
    inner = inner[: len(inner) // 4 * 4].reshape(4, -1)
    order = torch.log_softmax(leads[inner] @ follows[inner + 1].mT, 2).diagonal(0, 1, 2)
    paragraphs = functional.binary_cross_entropy_with_logits(
        layout, batch["layout"], batch["has_paragraphs"][:, None].float()
    )
    return {
        "text": _contrast(logits[0], same_text, ~same_writer),
        "writer": _contrast(
            logits[1], other_work + _SAME_TEXT_AS_SAME_WRITER * only_work, ~same_writer
        ),
        "order": -_LINK_LOSS * order.mean(),
        "paragraphs": _PARAGRAPH_LOSS * paragraphs,
    }


def fit_encoder(
    pools: Sequence[Pool], vocabulary: NDArray[np.uint32], steps: int, checkpoint: Path
) -> dict[str, NDArray[np.float32]]:
    """Train for `steps`, going on from `checkpoint` if it exists, and return the weights."""

    def loss(weights: Parameters, rng: np.random.Generator) -> dict[str, Tensor]:
        batch = draw_batch(pools, rng)
        chance = torch.from_numpy(rng.random(_BATCH_TOKENS)).to(DEVICE)
        batch["rows"][chance < _WORD_DROPOUT, 0] = UNKNOWN_WORD
        batch["rows"][chance < _TOKEN_DROPOUT] = UNKNOWN_WORD
        return losses(weights, batch)

    weights = optimise(_initial(vocabulary), loss, steps, 6e-3, 0.15, checkpoint)
    del weights["temperature"]
    return weights

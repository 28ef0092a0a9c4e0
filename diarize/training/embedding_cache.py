"""Cache sentence embeddings on disk, since splices repeat sentences and training may be stopped."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from hashlib import md5

import numpy as np
from numpy.typing import NDArray

from diarize.datasets.loading import data_folder
from diarize.models.encoders import Encoders


def _key(sentence: str) -> bytes:
    return md5(sentence.encode(errors="replace"), usedforsecurity=False).digest()[:8]


class CachedEncoders(Encoders):
    """Encoders with a cache in the data folder. It holds no text, and may be deleted."""

    def embed(self, sentences: Sequence[str], language: str) -> NDArray[np.float32]:
        """As `Encoders.embed`, computing only the sentences that are not cached."""
        adapter = self.adapter_for(language)
        path = data_folder() / "encodings" / f"{adapter.digest}.sqlite"
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as store:
            store.execute("PRAGMA synchronous = OFF")
            store.execute("CREATE TABLE IF NOT EXISTS styles (key BLOB PRIMARY KEY, vector BLOB)")
            query = "SELECT vector FROM styles WHERE key = ?"
            found = {s: store.execute(query, [_key(s)]).fetchone() for s in sentences}
            if new := [sentence for sentence, row in found.items() if row is None]:
                with self._encoder(adapter).transformer.in_half_precision():
                    vectors = super().embed(new, language)
                found |= {s: (vector.tobytes(),) for s, vector in zip(new, vectors, strict=True)}
                rows = [(_key(sentence), *found[sentence]) for sentence in new]
                store.executemany("INSERT OR REPLACE INTO styles VALUES (?, ?)", rows)
        return np.stack([np.frombuffer(found[sentence][0], np.float32) for sentence in sentences])


def with_disk_cache(encoders: Encoders) -> Encoders:
    """Return the same encoders, with their embeddings cached."""
    return CachedEncoders(encoders.adapters, encoders.folder)

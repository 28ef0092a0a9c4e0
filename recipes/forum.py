"""The recipes of `forum` and of its twin with a transformer.

Both keep what the released files learned from the training part: the change scorer of forum.model,
which has not seen the development part, and the adapter and blend of forum-neural.model.
"""

import shutil
from dataclasses import replace
from pathlib import Path

from diarize.cli.terminal import progress
from diarize.datasets.loading import data_folder
from diarize.datasets.threads import forum_parts
from diarize.models.archive import SHIPPED, load_archive, write_archive
from diarize.models.changes import ChangeScorer
from diarize.models.encoders import NEURAL
from diarize.models.model import Model
from diarize.training.forum_model import with_line_scorer
from diarize.training.line_head import fit_line_head
from diarize.training.stages import starting_core
from recipes.catalogue import RECIPES, latest
from recipes.prose_corpora import kept

_WITH_SCORER, _WITH_ADAPTER = SHIPPED / "forum.model", SHIPPED / "forum-neural.model"


def _save(model: Model, path: Path, released: list[Path]) -> None:
    """A file borrows only from its own folder, so the `released` ones are copied there."""
    for source in released:
        if not path.with_name(source.name).exists():
            shutil.copy(source, path.parent)
    names = [
        *(file.name for file in released),
        *(RECIPES[n].shipped.name for n in ("network", "prose", "forum")),
    ]
    siblings = [path.with_name(name) for name in names if name != path.name]
    write_archive(path, "model", model.to_parts(), shares_with=filter(Path.exists, siblings))


def build(path: Path) -> None:
    parts, prose = forum_parts(data_folder() / "forum"), latest("prose", path.parent)
    seen, unseen, network = parts["train"], parts["dev"], starting_core(prose, ["en"]).network
    changes = load_archive(_WITH_SCORER, "model", ChangeScorer.from_parts, "changes/")
    assert changes is not None
    head = kept("forum-line-head", lambda: fit_line_head(network, seen, 0, progress))
    model = with_line_scorer(
        changes, changes, head, seen, unseen, name="forum", prose=prose, seed=0, progress=progress
    )
    _save(model, path, [_WITH_SCORER])


def build_neural(path: Path) -> None:
    """The released blend was fitted without a head, so the twin has none, and scores as before."""
    forum, released = Model.load(latest("forum", path.parent)), Model.load(_WITH_ADAPTER)
    model = replace(
        forum,
        settings=replace(forum.settings, name=f"forum-{NEURAL}"),
        line_head=None,
        encoders=released.encoders,
        blend=released.blend,
    )
    _save(model.with_own_calibration(), path, [_WITH_SCORER, _WITH_ADAPTER])

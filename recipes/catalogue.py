"""Every shipped model and its recipe, in order of dependence."""

from pathlib import Path
from typing import NamedTuple

from diarize.methods.catalogue import TUNED_PATH
from diarize.models.archive import SHIPPED


class Recipe(NamedTuple):
    """How one shipped file is made.

    Attributes:
        shipped: The file in the package. A rebuilt one has the same name.
        function: "module:name" of a function that takes the path to write. It is imported only
            when it runs, since some need an extra.
    """

    shipped: Path
    function: str


RECIPES = {
    "network": Recipe(SHIPPED / "prose-network.model", "recipes.presets:build_network"),
    "prose": Recipe(SHIPPED / "prose-3.model", "recipes.presets:build_prose"),
    "open": Recipe(SHIPPED / "open.model", "recipes.presets:build_open"),
    "patchwork": Recipe(SHIPPED / "patchwork-3.model", "recipes.presets:build_patchwork"),
    "forum": Recipe(SHIPPED / "forum-2.model", "recipes.forum:build"),
    "forum-neural": Recipe(SHIPPED / "forum-neural-2.model", "recipes.forum:build_neural"),
    "linking": Recipe(SHIPPED / "linking-2.model", "recipes.linking.fitting:build"),
    "classes": Recipe(SHIPPED / "classes.json", "recipes.classes:build"),
    "linking-open": Recipe(SHIPPED / "linking-open.model", "recipes.linking.fitting:build_open"),
    "classes-open": Recipe(SHIPPED / "classes-open.json", "recipes.classes:build_open"),
    "seen": Recipe(SHIPPED / "seen.npz", "recipes.seen:build"),
    "methods": Recipe(TUNED_PATH, "recipes.methods:build"),
}


def latest(name: str, folder: Path) -> Path:
    """The file of the recipe `name`: the one rebuilt in `folder`, or else the shipped one."""
    shipped = RECIPES[name].shipped
    return folder / shipped.name if (folder / shipped.name).exists() else shipped

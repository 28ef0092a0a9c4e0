"""The command that rebuilds models. `.ci/test_tiny_runs.py` runs the recipes themselves."""

import pytest

from diarize.models.archive import SHIPPED
from diarize.models.presets import SUPERSEDED
from recipes.__main__ import main
from recipes.catalogue import RECIPES, latest


def test_every_shipped_model_has_a_recipe_or_is_kept_from_an_earlier_release():
    shipped = {path for path in SHIPPED.iterdir() if path.is_file() and path.suffix != ".py"}
    kept = {SHIPPED / name for name in (*SUPERSEDED.values(), "books.model", "linking.model")}
    assert shipped - kept - {recipe.shipped for recipe in RECIPES.values()} == set()


def test_no_file_is_overwritten_and_the_order_is_that_of_dependence(tmp_path, capsys):
    paths = [tmp_path / RECIPES[name].shipped.name for name in ("prose", "patchwork")]
    for path in paths:
        path.write_text("earlier")
    main(["patchwork", "prose", "-o", str(tmp_path)])
    assert [path.read_text() for path in paths] == ["earlier", "earlier"]
    said = [line.split()[:2] for line in capsys.readouterr().out.splitlines()]
    assert said == [["prose:", "kept"], ["patchwork:", "kept"]]


def test_a_recipe_builds_on_the_rebuilt_model_where_there_is_one(tmp_path):
    assert latest("forum", tmp_path) == SHIPPED / "forum-2.model"
    (tmp_path / "forum-2.model").touch()
    assert latest("forum", tmp_path) == tmp_path / "forum-2.model"


def test_an_unknown_name_is_refused_with_the_known_ones(tmp_path, capsys):
    with pytest.raises(SystemExit):
        main(["poetry", "-o", str(tmp_path)])
    assert "poetry is not one of" in capsys.readouterr().err

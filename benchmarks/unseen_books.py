"""A model for books that lacks the authors measured. It is kept in DIARIZE_DATA/folds."""

from diarize.decoding.books import answers
from diarize.decoding.books.model import BookModel
from diarize.evaluation.datasets import data_folder
from diarize.training.books import cast_authors, fit_book_model

UNSEEN_NOVELISTS = ("Burnett", "Haggard", "Stevenson")


def hold_out():
    """Puts that model in the shipped one's place, and returns the authors that it lacks."""
    cast, path = cast_authors(UNSEEN_NOVELISTS), data_folder() / "folds" / "books.model"
    if not path.exists():
        fit_book_model(cast).save(path)
    model = BookModel.load(path)
    answers.shipped_book_model = lambda: model
    return cast.held_out

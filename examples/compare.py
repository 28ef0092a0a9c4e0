import ruptures

from diarize import evaluation, methods


def my_search(signal, n_breaks, penalty):  # signal: sentences x features; the bench tunes penalty
    return ruptures.Binseg("rbf", jump=1).fit(signal).predict(n_bkps=n_breaks, pen=penalty)[:-1]


table = evaluation.compare(
    {"mine": methods.from_changepoints(my_search), "pelt": "pelt", "default": "default"},
    evaluation.load("sample"),
)
print(table)

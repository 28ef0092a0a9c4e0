import ruptures

from diarize import evaluation, methods


def my_search(signal, n_breaks):  # signal: sentences x features; n_breaks: None when not given
    return ruptures.Binseg("rbf", jump=1).fit(signal).predict(n_bkps=n_breaks, pen=3)[:-1]


table = evaluation.compare(
    {"mine": methods.from_changepoints(my_search), "pelt": "pelt", "default": "default"},
    evaluation.load("pan17-breach"),
)
print(table)

"""The results and models that each release stored."""

import json

import crossdoc
import diarize
from tests.support.paths import TESTS

STORED = TESTS / "stored"
KINDS = {
    "segmentation": diarize.Segmentation,
    "intrusion_check": diarize.IntrusionCheck,
    "breaches": diarize.Breaches,
    "clustering": crossdoc.Clustering,
    "ranking": crossdoc.Ranking,
    "verification": crossdoc.Verification,
}


def sample(release, name):
    return json.loads((STORED / release / f"{name}.json").read_bytes())

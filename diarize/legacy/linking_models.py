"""Which earlier release a linking model's file is of."""

from diarize.legacy.linking_0_1.model import LegacyLinkingModel
from diarize.legacy.linking_0_2.model import LinkingModelOf02
from diarize.legacy.linking_0_2.networks import CONTENTS
from diarize.writers.model import EarlierLinkingModel


def earlier_linking_model(parts: dict[str, bytes]) -> EarlierLinkingModel:
    """The model that the parts of a file of release 0.1.0 or 0.2.0 hold."""
    if CONTENTS in parts:
        return LinkingModelOf02.from_parts(parts)
    return LegacyLinkingModel.from_parts(parts)

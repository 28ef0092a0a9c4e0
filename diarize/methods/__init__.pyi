from .catalogue import NAMES as NAMES
from .costs import cost as cost
from .custom import from_changepoints as from_changepoints
from .signals import sentences as sentences
from .signals import signal as signal

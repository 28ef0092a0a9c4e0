from .adapters import from_changepoints as from_changepoints
from .catalogue import NAMES as NAMES
from .changepoints import cost as cost
from .signals import sentences as sentences
from .signals import signal as signal

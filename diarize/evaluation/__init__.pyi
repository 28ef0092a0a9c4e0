from .bench import Entrant as Entrant
from .comparing import Problem as Problem
from .comparing import Turn as Turn
from .comparing import compare as compare
from .comparing import load as load
from .comparison import Comparison as Comparison
from .plotting import plot as plot

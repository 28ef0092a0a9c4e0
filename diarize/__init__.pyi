from . import evaluation as evaluation
from . import features as features
from . import methods as methods
from . import training as training
from .api import calibrate as calibrate
from .api import find_breaches as find_breaches
from .api import find_intrusions as find_intrusions
from .api import segment as segment
from .classes.api import check_class as check_class
from .classes.results import ClassReport as ClassReport
from .classes.results import Finding as Finding
from .classes.results import SharedPassage as SharedPassage
from .classes.results import Submission as Submission
from .errors import InputError as InputError
from .models.calibration import Calibration as Calibration
from .results import Breach as Breach
from .results import Breaches as Breaches
from .results import Evidence as Evidence
from .results import IntrusionCheck as IntrusionCheck
from .results import Passage as Passage
from .results import Reference as Reference
from .results import Segment as Segment
from .results import Segmentation as Segmentation
from .spans import SetAside as SetAside
from .spans import Span as Span
from .text.reading import read as read

__version__: str

from .api import InputError as InputError
from .api import attribute as attribute
from .api import cluster as cluster
from .api import rank_links as rank_links
from .api import rolling as rolling
from .api import verify as verify
from .distance_tables import distances as distances
from .results import Attribution as Attribution
from .results import Clustering as Clustering
from .results import Copy as Copy
from .results import Group as Group
from .results import Link as Link
from .results import Ranking as Ranking
from .results import Rolling as Rolling
from .results import Verification as Verification

__version__: str

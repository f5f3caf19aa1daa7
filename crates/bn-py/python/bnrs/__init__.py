"""Bayesian networks and causal graphs: exact inference, learning and pictures.

Start with `load`, `Builder`, `Graph` or `learn`.
"""

from . import _core
from ._arguments import Not
from .builder import Builder, MarkovBuilder
from .causal import (
    Completion,
    Knowledge,
    Pag,
    adjust,
    blanket,
    compare,
    complete,
    count,
    cpdag,
    dsep,
    extend,
    extend_all,
    extend_random,
    identify,
    pag,
)
from .diagram import InfluenceDiagram
from .dynamic import DynamicNetwork, Filter
from .editor import Editor
from .errors import (
    ConflictError,
    DataError,
    Error,
    FormatError,
    GraphError,
    ImpossibleError,
    InferenceError,
    NetworkError,
    Note,
    TooLargeError,
    UnknownNameError,
)
from .graph import Graph, load_graph
from .learning import (
    Chosen,
    Fitted,
    FittedDynamic,
    Learned,
    LearnedPag,
    fit,
    learn,
    score,
)
from .loading import load, loads
from .model import Model
from .network import MarkovNetwork, Network
from .predictor import Predictor
from .presenting import Scenario, Scenarios, Tornado
from .results import (
    Adjustment,
    Beliefs,
    Comparison,
    Explanation,
    Factor,
    Identification,
    Influences,
    Information,
    Picture,
    Score,
    Sensitivity,
    Separation,
    Summary,
    Utility,
    Validation,
)
from .strategy import InformationValue, Policy, Strategy, Thresholds
from .study import Checked, Estimate, check, estimate

__version__ = _core.VERSION
__all__ = [
    "Adjustment",
    "Beliefs",
    "Builder",
    "Checked",
    "Chosen",
    "Comparison",
    "Completion",
    "ConflictError",
    "DataError",
    "DynamicNetwork",
    "Editor",
    "Error",
    "Estimate",
    "Explanation",
    "Factor",
    "Filter",
    "Fitted",
    "FittedDynamic",
    "FormatError",
    "Graph",
    "GraphError",
    "Identification",
    "ImpossibleError",
    "InferenceError",
    "InfluenceDiagram",
    "Influences",
    "Information",
    "InformationValue",
    "Knowledge",
    "Learned",
    "LearnedPag",
    "MarkovBuilder",
    "MarkovNetwork",
    "Model",
    "Network",
    "NetworkError",
    "Not",
    "Note",
    "Pag",
    "Picture",
    "Policy",
    "Predictor",
    "Scenario",
    "Scenarios",
    "Score",
    "Sensitivity",
    "Separation",
    "Strategy",
    "Summary",
    "Thresholds",
    "TooLargeError",
    "Tornado",
    "UnknownNameError",
    "Utility",
    "Validation",
    "adjust",
    "blanket",
    "check",
    "compare",
    "complete",
    "count",
    "cpdag",
    "dsep",
    "estimate",
    "extend",
    "extend_all",
    "extend_random",
    "fit",
    "identify",
    "learn",
    "load",
    "load_graph",
    "loads",
    "pag",
    "score",
    "set_threads",
]


def set_threads(count: int) -> None:
    """Sets how many threads a call may use. The default, 0, is one for each core."""
    _core.set_threads(count)

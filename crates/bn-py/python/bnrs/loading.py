"""Reading a model of any kind."""

from collections.abc import Callable
from typing import Literal, TypeAlias

from . import _core
from ._arguments import FilePath, Reading
from .diagram import InfluenceDiagram
from .dynamic import DynamicNetwork
from .network import MarkovNetwork, Network

AnyModel: TypeAlias = Network | MarkovNetwork | InfluenceDiagram | DynamicNetwork

_CLASSES: dict[str, Callable[[_core.Network], AnyModel]] = {
    "bayesian": Network,
    "markov": MarkovNetwork,
    "decision": InfluenceDiagram,
    "dynamic": DynamicNetwork,
}


def load(
    path: FilePath,
    *,
    normalize: bool = False,
    encoding: str | None = None,
    parent_order: Literal["standard", "reversed"] | None = None,
    template: bool = False,
) -> AnyModel:
    """Reads BIF, XMLBIF, XDSL, Hugin, Netica, DSC, UAI or JSON, gzipped or not.

    `normalize` rescales rows that do not sum to 1. `parent_order="reversed"` reads
    UAI and XDSL as aGrUM writes them. `template` reads a network for `fit`: missing
    numbers and placeholders become uniform. Each such change is a `Note` warning.
    The result's class is the kind of model that the file holds.
    """
    reading = Reading(path, None, encoding, normalize, parent_order, template=template)
    return _read(reading)


def loads(text: str, *, normalize: bool = False, template: bool = False) -> AnyModel:
    """Reads a network from the text of a file."""
    reading = Reading("<text>", text, normalize=normalize, template=template)
    return _read(reading)


def _read(reading: Reading) -> AnyModel:
    return wrap(_core.Network.read(reading))


def wrap(native: _core.Network) -> AnyModel:
    """The class that suits the kind of model."""
    return _CLASSES[native.kind()](native)

"""From graphs to clusters: the clearest cut, among candidates, graphs and numbers of clusters."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import adjusted_rand_score

from gwdc_core.methods.graph.choose_k import suggest_k
from gwdc_core.methods.graph.clarity import Cut, clearest
from gwdc_core.methods.graph.cuts import Cuts
from gwdc_core.methods.graph.graph import Graph

_SAME = 0.9  # an ARI from which two cuts count as the same groups
_MAX_RUNNERS_UP = 3
_RARE = 0.1
_CLEAR = 25.0  # a clarity that noise does not reach


@dataclass(frozen=True)
class Option:
    """One graph cut into k. `clusters` covers all of that graph's series."""

    graph: str
    k: int
    score: float
    clarity: float
    clusters: np.ndarray


def best_cut(graph: Graph, k: int) -> Cut:
    """The clearest cut into k, of a graph whose series are all anchors."""
    n = len(graph.anchors)
    if 1 < k < n:
        cuts = Cuts(graph, k)
        if cut := clearest(cuts, k, cuts.even(k), list(cuts.uneven(k))):
            return cut
    return Cut(np.arange(n) % k, 0, 0, 0)


def by_clarity(graphs: dict[str, Graph], k: int) -> list[Option]:
    """Each graph's clearest cut into k, the best first.

    The first graph has a head start. Two clusters cut cleanly by chance more often than many do.
    """
    options = []
    for place, (name, graph) in enumerate(graphs.items()):
        cut = best_cut(graph.core, k)
        handicap = 8 + 10 / k if place else 0
        clusters = graph.spread(cut.clusters)
        options.append(Option(name, k, cut.clarity - handicap, cut.clarity, clusters))
    return sorted(options, key=lambda option: -option.score)


def by_support(graphs: dict[str, Graph]) -> list[Option]:
    """Quick cuts of each graph into every k, the best first. The first graph has a head start."""
    options = []
    for place, (name, graph) in enumerate(graphs.items()):
        found, handicap = suggest_k(graph.core), 7 if place else 0
        options += [
            Option(name, int(k), score - handicap, cut.clarity, graph.spread(cut.clusters))
            for k, score, cut in zip(found.ks, found.scores, found.cuts, strict=True)
        ]
    return sorted(options, key=lambda option: -option.score)


def same_groups(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two divisions of the same series are as good as equal."""
    return bool(adjusted_rand_score(first, second) >= _SAME)


def runners_up(options: list[Option], taken: Option) -> list[Option]:
    """The best few other options that give other groups, than it and than each other."""
    kept = [taken]
    for option in options:
        if len(kept) > _MAX_RUNNERS_UP:
            break
        known = (option.graph, option.k) == (taken.graph, taken.k)
        if not known and not any(same_groups(o.clusters, option.clusters) for o in kept):
            kept.append(option)
    return kept[1:]


def beside_flat(graphs: dict[str, Graph], k: int, flat_share: float) -> int:
    """How many of k clusters the other series get, when flat ones have their own.

    Normally k − 1. But a few dead days must not merge two clear groups, so they come on top of k
    if the others clearly need all k.
    """
    if not flat_share:
        return k
    if flat_share < _RARE:
        best = by_support(graphs)[0]
        if best.k >= k and best.clarity >= _CLEAR:
            return k
    return k - 1

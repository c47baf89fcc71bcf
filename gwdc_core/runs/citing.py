"""For a paper: a paragraph that states how a run was made, and BibTeX for what it cites."""

from dataclasses import dataclass, field
from importlib.metadata import version

from gwdc_core.data.archive import archive_sets
from gwdc_core.data.dataset import Dataset
from gwdc_core.data.names import counted
from gwdc_core.imaging.options import KINDS
from gwdc_core.methods.options import METHODS
from gwdc_core.runs import references
from gwdc_core.runs.grouping import Grouping
from gwdc_core.runs.run import Request, Run
from gwdc_core.settings import declared

_SCALINGS = {
    "series": "Each series was standardised.",
    "channel": "Each channel was standardised over the data set.",
    "none": "The series were not standardised.",
}
_STATED_APART = ("n_clusters", "scaling", "random_state")


@dataclass(frozen=True)
class Citation:
    """`bibtex` has an entry for each work that `paragraph` cites, and may be empty."""

    paragraph: str
    bibtex: str


@dataclass
class _Cited:
    works: dict[str, references.Work] = field(default_factory=dict)

    def __call__(self, work: references.Work) -> str:
        self.works[work.key] = work
        return f"({work.mention})"


def citation(run: Run, grouping: Grouping, projection: str = "") -> Citation:
    """Of the run at this grouping. `projection` is that of a map which goes with it."""
    cite = _Cited()
    sentences = [_data(run.data, cite)]
    if run.summary.outside:
        sentences.append(_brought_in(run))
    else:
        sentences += [_method(run, cite), *_choices(run)]
    sentences.append(_how_many(run, grouping))
    if projection.upper() == "UMAP":
        sentences.append(f"The map is a UMAP {cite(references.UMAP)} of the embedding.")
    if run.data.labels is not None:
        sentences.append(
            "The scores are normalised mutual information (arithmetic mean), the adjusted Rand "
            "index, and accuracy under the best one-to-one pairing of clusters and classes."
        )
    bibtex = "\n".join(work.bibtex() for work in cite.works.values())
    return Citation(" ".join(sentences), bibtex)


def _data(data: Dataset, cite: _Cited) -> str:
    listed = archive_sets().get(data.name) if data.origin in ("archive", "bundled") else None
    source = ""
    if listed:
        archive, split = listed["collection"], data.options.get("split")
        half = f"its {split} half" if split else "with train and test merged"
        source = f" from the {archive} archive {cite(references.ARCHIVES[archive])}, {half}"
    options = [f"{name} = {value}" for name, value in data.options.items() if name != "split"]
    read = f", read with {', '.join(options)}" if options else ""
    return f"The data was {data.name}{source}{read}: {data.outline()}."


def _studio() -> str:
    return f"GW-DC Studio {version('gwdc-studio')}"


def _brought_in(run: Run) -> str:
    brought, seed = run.summary.settings["brought"], run.summary.settings["random_state"]
    text = f"The {brought} came from another method ({run.summary.name})"
    if brought == "embedding":
        return f"{text}, and {_studio()} cut its nearest-neighbour graph, with seed {seed}."
    return f"{text}, and {_studio()} only described them."


def _method(run: Run, cite: _Cited) -> str:
    summary = run.summary
    if summary.method == "fusion":
        what = "which cuts a nearest-neighbour graph"
    elif summary.method == "dc":
        what = (
            f"the convolutional autoencoder of GW-DC {cite(references.GW_DC)}, refined as in DEC "
            f"{cite(references.DEC)}"
        )
    elif summary.method == "detsec":
        what = f"a recurrent autoencoder with attention {cite(references.DETSEC)}"
    elif summary.method == "kshape":
        what = f"which clusters by cross-correlation {cite(references.K_SHAPE)}"
    elif summary.method == "kmeans":
        what = f"as scikit-learn {cite(references.SCIKIT_LEARN)} implements it, with ten starts"
    else:
        what = "as its documentation describes it"
    text = [f"It was clustered in {_studio()} by {METHODS[summary.method].title}, {what}."]
    if summary.similarity:
        chosen = summary.settings["similarity"] == "auto"
        why = ", chosen without labels as the one with the clearest groups" if chosen else ""
        text.append(f"The similarity was “{summary.similarity}”{why}.")
    views = {view.name for view in run.model.views_}
    if run.model.state_.get("projected", 0):
        text.append(
            "The network also learnt to imitate fixed features, among them MiniRocket's kernels "
            f"{cite(references.MINIROCKET)} and Fourier words {cite(references.WEASEL)}."
        )
    if views & {"kernel", "slope", "shade_slope"}:
        text.append(f"Its features include MiniRocket's kernels {cite(references.MINIROCKET)}.")
    if views & {"word", "shade"}:
        text.append(f"Fourier words were counted after WEASEL 2.0 {cite(references.WEASEL)}.")
    if Request(summary.method, summary.settings).uses_images:
        kind = KINDS[summary.settings["image"]].title
        source = "" if summary.method == "dc" else f", after GW-DC {cite(references.GW_DC)}"
        text.append(f"It used {kind} images of the series{source}.")
    if summary.settings.get("preset") == "quick":
        text.append("The quick preset changes the published training, so it is no replication.")
    return " ".join(text)


def _choices(run: Run) -> list[str]:
    summary, method = run.summary, METHODS[run.summary.method]
    known = declared(method.settings)
    stated = [
        f"{name} = {value}"
        for name in method.applicable(summary.settings)
        if name not in _STATED_APART
        and (value := summary.settings.get(name, known[name].default)) is not None
    ]
    seed = f"The seed was {summary.settings['random_state']}"
    sentences = [f"{seed}, and the settings were {', '.join(stated)}." if stated else f"{seed}."]
    if summary.answered:
        sentences.append(
            f"The groups were then guided by names given to {summary.answered:,} series, which "
            "any scores leave out."
        )
    else:
        sentences.insert(
            0, _SCALINGS["series" if summary.method == "kshape" else run.model.scaling_]
        )
    if summary.stopped:
        sentences.append("Training was stopped early.")
    if summary.tuned_on_labels:
        sentences.append("The image settings were picked by a score that used the labels.")
    return sentences


def _how_many(run: Run, grouping: Grouping) -> str:
    summary, found = run.summary, counted(len(grouping.names), "cluster")
    if grouping.k != summary.n_clusters:
        return f"The fitted embedding was then cut again at k = {grouping.k}, which gave {found}."
    if summary.answered or "clusters" in summary.settings.get("brought", ""):
        return f"The result has {found}."
    if (k := summary.settings["n_clusters"]) is None:
        return f"The number of clusters was chosen without labels, which gave {found}."
    classes = ", the number of classes" if k == len(run.data.classes or ()) else ""
    return f"k was set to {k}{classes}, which gave {found}."

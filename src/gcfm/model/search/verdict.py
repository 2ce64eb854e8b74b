"""How far the communities stand apart, in a word and in a few sentences."""

from gcfm import tuning
from gcfm.blockmodel.structure import Evidence
from gcfm.common.text import counted
from gcfm.core.partition import Strength
from gcfm.methods import Options
from gcfm.model.search.choice import Choice

_NONE = "No community structure: no grouping explains the edges better than the nodes' degrees do."
_TO_TRY = "Try other layers or node attributes, or give a number of communities to get the best split there is."
_SOURCES = {
    Evidence.LAYERS: "The layers that count have unrelated groups, and these communities are their intersections.",
    Evidence.COMPONENTS: "The communities are the groups that positive edges connect.",
    Evidence.HIDDEN_EDGES: "No single border is proved, but groups like these predict hidden edges.",
    Evidence.TRIANGLES: "No single border is proved, but there are more triangles than by chance.",
    Evidence.ATTRIBUTES: "The attributes proposed these communities, and the edges settled them.",
}


def judge(choice: Choice, k: int, confidence: float, bordered: bool, options: Options) -> tuple[Strength, str]:
    """The strength and the verdict of k communities, given their mean confidence and whether they have real borders."""
    evidence, supported = choice.evidence, choice.supported
    given = "The number of communities was given." if options.n_communities else ""
    if options.resolution is not None:
        given = f"The communities are those of highest modularity at resolution {options.resolution:g}."
    if evidence is Evidence.NONE or (k == 1 and not (given or options.min_size) and options.fixed is None):
        forced = given or "The nodes are grouped by their attributes, or as they were fixed."
        return "none", f"{_NONE} {forced if k > 1 else _TO_TRY}"
    if k == 1:
        return "weak", f"{given} There are signs of structure, but all nodes are in one community.".strip()

    strength: Strength = "weak"
    if supported and k > supported and options.n_communities:
        how = f"Weak: the edges support no more than {counted(supported, 'community', 'communities')}."
    elif bordered and confidence >= tuning.SURE:
        strength, how = (
            "clear",
            "Clear: the typical community has a sharp border, and few nodes are in doubt.",
        )
    elif bordered or (supported and confidence < tuning.SURE):
        how = "Weak: many nodes could as well be in another community. Go by each node's confidence."
    else:
        how = "Weak: the communities blend like regions of a continuum, and other borders would do as well."
    source = "" if given and evidence is Evidence.COMPONENTS else _SOURCES.get(evidence, "")
    return strength, " ".join(filter(None, [how, given, source]))

"""What the name of a column, or of an attribute of edges, says about its meaning."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from gcfm.io.names import find, find_named, key, title_words
from gcfm.io.read_options import ReadOptions


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _pairs(text: str) -> list[tuple[str, str]]:
    return [(pair.partition("/")[0], pair.partition("/")[2]) for pair in text.split()]


def _around(words: Iterable[str], things: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for word in words for thing in things for name in (word + thing, thing + word))


# The two ends of an edge have the same name but for one of these pairs of marks, as in from_id and to_id.
_WORDS = _pairs(
    "source/target from/to src/dst src/dest src/trg src/tgt source/destination source/dest sender/receiver "
    "sender/recipient origin/destination origin/dest ego/alter head/tail exporter/importer follower/followee "
    "follower/followed caller/callee citing/cited"
)
_VAGUE_WORDS = _pairs("start/end subject/object")  # as often times or topics as nodes
_ORDINALS = _pairs("1/2 a/b i/j u/v 0/1 x/y")
_THINGS = ("node", "nodeid", "vertex", "actor", "name", "id", "user", "userid", "gene", "protein", "person", "author")
_FROM, _TO = (tuple(dict.fromkeys(side)) for side in zip(*_WORDS, *_VAGUE_WORDS, strict=True))
_HAS_TARGET = re.compile("|".join(_TO), re.IGNORECASE)  # a quick test that most rows of edges fail

# For each role, its usual names as `key` spells them, in order of preference.
ROLES = {
    "source": _around(_FROM, ("", *_THINGS)),
    "target": _around(_TO, ("", *_THINGS)),
    "layer": (
        *("layer", "layername", "layerlabel", "layerid", "layers", "relation", "relationship", "relationtype"),
        *("relationshiptype", "edgetype", "etype", "linktype", "tietype", "interactiontype", "type", "interaction"),
        *("rel", "predicate", "kind", "network", "channel"),
    ),
    "weight": (
        *("weight", "weights", "edgeweight", "w", "value", "strength", "count", "frequency", "freq", "sign", "score"),
        *("combinedscore", "similarity", "correlation"),
    ),
    "time": ("time", "timestamp", "datetime", "date", "t", "ts", "unixtime", "epoch", "timeset"),
    "source_layer": (*_around(_FROM[:3], ["layer"]), "layer1", "layera", "layeri"),
    "target_layer": (*_around(_TO[:3], ["layer"]), "layer2", "layerb", "layerj"),
    "source_kind": _around(_FROM[:3], ["kind", "type"]),
    "target_kind": _around(_TO[:3], ["kind", "type"]),
    "directed": ("directed", "isdirected", "dir"),
}
_ALL_ROLES = frozenset(name for names in ROLES.values() for name in names)
_PERIODS = ("year", "month", "week", "day", "hour", "period", "start")
# Words that make a weight of a column whose whole name is no usual one, as in n_calls or edge count.
_AMOUNTS = _words(
    "weight weights wt wgt count counts cnt freq frequency strength similarity score rating amount duration intensity "
    "volume flow n num corr cor correlation"
)
_DISTANCES = _words("distance distances dist dissimilarity")
# Columns named after two of these hold two kinds of node, unless both are people.
_PEOPLE = _words(
    "user person people member customer client student author actor director reviewer patient voter employee player "
    "developer participant visitor donor legislator woman"
)
_KINDS = _PEOPLE | _words(
    "item product movie film book song track artist album game video event meeting group club course class paper "
    "article document doc word term keyword tag hashtag topic page post thread forum project repo company firm board "
    "committee organization organisation business venue location bill drug disease gene pathway plant pollinator "
    "species site host parasite sample country"
)
# A unit in brackets, or a type as Neo4j and Gremlin write it.
_DECORATION = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|:\s*(int|integer|long|short|float|double|string|date\w*)\s*$", re.I)

DIRECTIONS = dict.fromkeys(["directed", "true", "1", "yes"], True)
DIRECTIONS |= dict.fromkeys(["undirected", "mutual", "false", "0", "no"], False)


def undecorated(names: Sequence[str]) -> list[str]:
    """The names without units and types, as in ``weight:float``, where they still differ without."""
    bare = [_DECORATION.sub("", name).strip() or name for name in names]
    uses = Counter(bare)
    return [short if uses[short] == 1 else name for short, name in zip(bare, names, strict=True)]


def is_edge_header(names: Sequence[str], options: ReadOptions) -> bool:
    """Whether a row is surely a header. Names such as node1 and node2 may be those of nodes, except in a comment."""
    if options.columns or len(names) < 2:
        return False
    if options.source or options.target:
        return None not in named_ends(names, options)
    in_comment = names[0].startswith("#") and not names[1].startswith("#")
    return bool(in_comment or _HAS_TARGET.search(" ".join(names))) and any(end_pairs(names, ordinals=in_comment))


def named_ends(names: Sequence[str], options: ReadOptions) -> tuple[int | None, int | None]:
    """The ends, of which the user has named one or both. The other has a usual name."""
    source, target = (find_named(names, str(name)) if name else None for name in (options.source, options.target))
    usual = next(end_pairs(names), None) or [find(undecorated(names), ROLES[end]) for end in ("source", "target")]
    return source if options.source else usual[0], target if options.target else usual[1]


def end_pairs(names: Sequence[str], ordinals: bool = True) -> Iterator[tuple[int, int]]:
    """The pairs of columns whose names go together as the two ends of an edge, the likeliest first."""
    names = undecorated(names[:200])
    keys = [key(name) for name in names]
    words = [title_words(name) for name in names]
    things = ("", *_THINGS)
    # Any other word may be what the two names share, unless two columns that may be the ends come before.
    unknown = [at for at, name in enumerate(names) if is_unknown(name)]
    reach = unknown[1] + 1 if len(unknown) > 1 else len(names)
    stems = [stem for parts in words[:reach] for stem in ("".join(parts[1:]), "".join(parts[:-1]))]
    stems = [stem for stem in stems if len(stem) > 1 and stem.isalpha() and is_unknown(stem)]

    def marked(marks: Sequence[tuple[str, str]], stems: Sequence[str]) -> Iterator[tuple[int, int]]:
        position = {name: at for at, name in reversed(list(enumerate(keys)))}
        for one, other in marks:
            for stem in stems:
                # With gene3 beside them, gene1 and gene2 are the columns of a matrix.
                if stem == "v" or not {stem + "3", stem + "c"} & position.keys() or (one, other) not in _ORDINALS:
                    for source, target in (one + stem, other + stem), (stem + one, stem + other):
                        if source in position and target in position:
                            yield position[source], position[target]

    yield from marked(_WORDS, things)
    if ordinals:
        yield from marked(_ORDINALS, _THINGS)
        yield from marked(_pairs("u/v i/j"), [""])
        yield from marked(_ORDINALS[:1], ["v"])
        twice = (name for name in _THINGS if keys.count(name) == 2)  # as in layerID nodeID nodeID
        yield from ((keys.index(name), keys.index(name, keys.index(name) + 1)) for name in twice)
    yield from marked(_WORDS, stems)
    yield from marked(_VAGUE_WORDS, things)
    # Of words that are no pair, source comes last, as it may say where a row is from.
    source = find(names, [name for name in ROLES["source"] if name != "source"] + ["source"])
    if source is not None and (target := find(names, ROLES["target"])) is not None:
        yield source, target
    yield from marked(_VAGUE_WORDS, stems)
    if ordinals:
        yield from marked(_ORDINALS, stems)


def is_unknown(name: str) -> bool:
    """Whether a column has a name that says nothing of its meaning."""
    about_row = key(name) in ("", "id", "index", "edge", "edgeid", "unnamed0", "label", "end")
    return not (about_row or key(name) in _ALL_ROLES or is_time(name) or is_amount(name) or is_distance(name))


def is_usual(name: str) -> bool:
    """Whether a word is the usual name of a role."""
    return key(name) in _ALL_ROLES


def is_time(name: str, surely: bool = False) -> bool:
    """Whether a name is that of a time. Longer ones, such as start_time and free_time, are not `surely` so."""
    words = title_words(name)
    if key(name) in ROLES["time"] + _PERIODS:
        return True
    like_one = not {"time", "timestamp", "date", "datetime"}.isdisjoint(words) or (len(words) > 1 and words[-1] == "at")
    return like_one and not surely


def is_distance(name: str) -> bool:
    return not _DISTANCES.isdisjoint(title_words(name))


def is_amount(name: str) -> bool:
    """Whether a name is like that of a weight, and is not about one end."""
    words = title_words(name)
    about_end = not {*_FROM[:3], *_TO[:3]}.isdisjoint(words) or any(map(str.isdecimal, words))
    return not (about_end or _AMOUNTS.isdisjoint(words) or is_time(name))


def find_weight(names: Sequence[str], options: ReadOptions, taken: Sequence[int] = ()) -> list[int]:
    """The columns that may hold the weight, the likeliest first: by a usual name, as distances, or by a word."""
    names = undecorated(names)
    free = [at for at in range(len(names)) if at not in taken]
    usual = [at for at in [find(names, ROLES["weight"], taken)] if at is not None]
    if options.weight is False:
        return usual
    # Two columns that are alike may as well be two layers.
    far, amounts = ([at for at in free if test(names[at])] for test in (is_distance, is_amount))
    far, amounts = far * (len(far) == 1), amounts * (len(amounts) == 1)
    return [*far, *usual, *amounts] if options.distances else [*usual, *far, *amounts]


def kind_title(name: str) -> str:
    """What to call the nodes in a column: the users of ``user_id`` are of the kind ``user``."""
    words = title_words(_DECORATION.sub("", name))
    title = " ".join(words[:-1] if len(words) > 1 and words[-1] in ("id", "ids", "name", "idx") else words)
    return next(
        (short for short in (title, title.removesuffix("id"), title.removesuffix("s")) if short in _KINDS), title
    )


def are_two_kinds(one: str, other: str) -> bool:
    titles = {kind_title(one), kind_title(other)}
    return len(titles) == 2 and titles <= _KINDS and not titles <= _PEOPLE

"""The tuned constants of the default model, with their reasons. One set serves all networks.

Tolerances that guard one numerical step stand beside it, and so does whatever a kernel reads: numba's cache would not
notice a change here.
"""

# ---- Encoding

# No edge counts for more than this many average ones. Otherwise a single heavy edge passes for a community.
HEAVIEST = 2.5
# Hidden pairs train the auto-encoders. Hiding more weakens the encoding; beyond the cap, more examples change nothing.
HIDDEN_SHARE = 0.15
MOST_HIDDEN = 60_000
# Rounds of subspace iteration, each a Chebyshev filter of this degree. Layer weights are re-estimated between rounds.
ENCODING_ROUNDS = 3
FILTER_DEGREE = 4
# No layer is silenced, because it may be all that is known about some nodes.
LEAST_LAYER_WEIGHT = 0.02
# A layer with less than this share of the top weight is not heard until it proves to agree with the communities: its
# rate within them must exceed its background by this factor, and by more than chance.
DISSENT = 0.1
AGREEMENT = 1.15
# Hidden edges show structure at this many standard errors: about one false alarm in a thousand over all directions.
SIGNIFICANT = 4.0

# ---- Attributes

# In the start that the attributes propose, a node's neighbours at each of two scales count this many times its own
# attributes, before the damping of the convolution. Their mean is far less noisy.
NEIGHBOURS_SAY = 4.0
# No direction is taken to vary less within the communities than this share of its variance, although a category can.
LEAST_SCATTER = 0.05
# A normal distribution fits a category far better than it deserves. So the attributes' gain in likelihood counts only
# up to this multiple of what they predict of the communities.
FIT_OVER_PREDICTION = 1.5
# Log-odds for staying where that start put a node. It saw two scales of neighbours, and without this the communities
# drift toward clusters of the attributes alone.
ANCHOR = 0.5
# Attributes never give a community less than this share of their favourite's odds, since real ones have outliers.
OUTLIERS = 0.003
# Times that the attributes' vote is refitted before the last draw.
ATTRIBUTE_ROUNDS = 3
# Attributes that tell less than this many nats about a node's community are left out.
LEAST_INFORMATION = 0.005
# Labels settle on small cliques, whose edges then look independent. So this share of a layer's unexplained chance of
# closing a triangle is a floor for the correlation of its votes. The whole of it would silence layers of large cliques.
CLOSURE_AS_CORRELATION = 0.6
# Each node is judged by a fit to the other four fifths, and the attributes' information is measured on this many nodes.
FOLDS = 5
MEASURED_NODES = 3_000
BOOTSTRAP = 10
REPLICAS = 4
CLEAR_CUT = 0.4
LOWEST_RESOLUTION = 0.25

# ---- Groups in the embedding

# A split need only point the right way, since the target then moves the nodes. So few steps do, and a sample of this
# many nodes for each centre.
POWER_STEPS = 6
TWO_MEANS_STEPS = 4
LLOYD_STEPS = 4
SAMPLE = 200
# Where the groups are nearly the answer, k-means runs on and is restarted, within this work in nodes x groups.
MOST_LLOYD_STEPS = 20
RESTARTS = 20
RESTART_WORK = 10**7

# ---- Training

BATCH = 512
LEARNING_RATE = 0.04
# Precision of a Gaussian prior that holds all parameters near the identity. It is divided by the number of examples,
# so capacity grows with the data. At a tenth of this, the gains overfit networks of a few thousand edges.
PRIOR_PRECISION = 15.0

# ---- Target

# A community's own share of inside edges weighs as much as its layer's average once it has this many edge ends.
PRIOR_ENDS = 100.0
# A community is absent from a layer if it has less than this part of its even share, give or take this many edge ends.
# Degrees are taken as given, so without this nothing would keep communities of different layers from sharing a label.
ABSENT = 0.25
PRESENCE_ENDS = 20.0
# The most communities that a node's membership is spread over, which keeps memory linear in the nodes.
CANDIDATES = 12
# Counts in a near-complete graph hardly vary. This floor keeps the evidence from such counts finite.
LEAST_DISPERSION = 0.25
# Paths of two edges sampled to estimate dispersion: about 0.05 triangles per edge of error at mean degree 40.
WEDGES = 20_000
# Pairs that expect more than this share of an edge are, in a sparse network, pairs of hubs.
LIKELY_EDGE = 0.25
# Unexplained triangles per edge that sampling error alone can produce where the block model is right.
FEW_TRIANGLES = 0.1
INDEPENDENT = 0.75
# Burn-in ends once the share of nodes that change their mind stops falling, or after this many sweeps.
MOST_BURN_IN = 24
# It has stopped falling if it is still this part of what it was, and counts as no less than the second share.
LEVELLED = 0.8
LEAST_DOUBT = 0.01
# The rates are kept until this share of the nodes, less a few, has moved. On a small network each node matters.
UNCHANGED = 0.01
FEW_MOVES = 20
# Sweeps averaged into the target, per unit share of nodes that change their mind, while searching and for the answer.
SEARCH_EFFORT = 60
FINAL_EFFORT = 400
# A margin below this one rests on an estimate of entropy, which holds only at equilibrium, so more effort confirms it.
NARROW = 1.5
CONFIRM_EFFORT = 250
# Draws, besides the last, that the evidence for a split is averaged over. One alone merges weak communities by chance.
EARLIER_DRAWS = 4
# Sweeps over this many edges cost so little that a strong signal is no reason to save on them.
CHEAP_EDGES = 50_000
# However few nodes are in doubt, an average visits this many edges if its effort allows. On a small network the
# evidence from a few draws is noisy, and one node shifts the rates toward its own side for as long as it stays there.
FREE_VISITS = 1_000_000

# ---- The number of communities

# A community's duplicate is among the few that it shares most edges with.
PARTNERS = 3
# Where there is hostility, this many communities are all compared with each other, at a cost of its square.
MOST_COMPARED = 300
# The most single nodes that the linkage starts from. It is quadratic in the neighbours of a hub.
MOST_PLACES = 20_000
# Starting groups, if the network has the nodes for them. Too many are merged quickly, but too few can each hold several
# communities, and then differ too little to be split.
LEAST_SEEDS = 24
# Splitting and merging stop once a round changes the number of communities by no more than this share.
SETTLED = 0.03
# If this share of the proposed communities holds, the next round splits twice.
MOSTLY = 0.7
# A community that keeps this share of its nodes through a round, and gains no more, is not split again.
SAME = 0.95
# Evidence, in nats, that a split needs beyond its cost if hidden edges show no structure: odds of about 50 to 1.
DECISIVE = 4.0
# A layer sees two communities as one if the rate between them is within this factor of the rates within. Ties that
# hold less than the second share of the edges are too few to judge by.
AS_ONE = 1.5
FEW_AFFINITIES = 0.02
# With t unexplained triangles per edge, a border needs a margin of 1 + t. Pieces of a continuum reach about that, as
# they grow until they do, so the finest level as a whole must clear 1 + 1.5 t.
CLEAR_OF_TRIANGLES = 1.5
# Where the finest level falls short of that, it still beats a weaker broad level if its margin after triangles is this.
NEARLY = 0.8
# Communities that share less than this part of the edges expected by chance are apart, whatever the triangles say.
BLENDED = 0.5
# With k given, a group this much smaller than the mean does not use up one of the k if larger groups are on offer.
SIZEABLE = 0.1
# A component with less than this share of the edges, and no more edges than nodes, can arise by chance.
CRUMB = 0.05
# The edges rule a community out for a fixed node if they give it less than this probability.
RULED_OUT = 0.003
# The say of the network's q where the edges do not support a split: enough to hold it in place. A full say would count
# the edges twice, since q comes from them too.
UNSUPPORTED_SAY = 0.4
SHARED_LAYERS = 0.25
KERNEL_PRECISION = 9.0
VOTES_SHARE = 2 / 3
MOST_CENTRES = 256
UNRELATED = 0.05
SHARP = 1.25
BELIEF = 10.0
NEAR_BEST = 0.9
SILHOUETTE = 1.5
MOST_LINKS = 300_000
LOOSE = 1.4
SURE = 0.93
CONTINUUM = 1.2, 6.7
EIGENGAP = 1.5
FEW = 0.01
ROUNDS = 3
STEPS = 5

"""The tuned constants of the default model, with their reasons. One set serves all networks.

Tolerances that guard one numerical step stand beside it, and so does whatever a kernel reads: numba's cache would not
notice a change here.
"""

# ---- Shared

# A test passes at this many standard errors: about one false alarm in a thousand over all directions of the encoding.
SIGNIFICANT = 4.0
# A share of the nodes, or of a variance, that is too small to matter.
FEW = 0.01
# A probability below this one rules a community out. Attributes never give less, since real ones have outliers.
RULED_OUT = 0.003
# Rounds of two fits that depend on each other: directions and layer weights, or labels and the attributes' vote.
ROUNDS = 3
# Steps of the power method and of Lloyd's iteration. A split need only point the right way, as the nodes then move.
STEPS = 5
# Nodes that a statistic of a partition is measured on, and paths of two edges that dispersion is measured on.
MEASURED_NODES = 3_000
WEDGES = 20_000
# The most communities that are all compared with each other or with every node, which keeps the cost linear.
MOST_CENTRES = 256

# ---- Encoding and training

# Hiding a larger share of the pairs weakens the encoding, and beyond the cap more of them change nothing.
HIDDEN_SHARE = 0.15
MOST_HIDDEN = 60_000
# The degree of the Chebyshev filter in each round of subspace iteration.
FILTER_DEGREE = 4
# No layer is silenced, because it may be all that is known about some nodes.
LEAST_LAYER_WEIGHT = 0.02
# A layer with less than this share of the top weight has no vote until it proves to agree with the communities.
UNPREDICTED = 0.1
BATCH = 512
LEARNING_RATE = 0.04
# The a of the kernel 1 / (1 + a |u - v|^2) by which Z reconstructs edges. Rows have unit length, so it must be large.
KERNEL_PRECISION = 9.0
# k-means fits its centres to this many nodes for each. Where it is nearly the answer it gets this many restarts, and
# as many steps in each, within this work in nodes x groups.
SAMPLE = 200
RESTARTS = 20
RESTART_WORK = 10**7

# ---- Attributes

# In the start that the attributes propose, a node's neighbours at each of two scales count this many times its own
# attributes, before the damping of the convolution. Their mean is far less noisy.
NEIGHBOUR_WEIGHT = 4.0
# A gap in the spectrum of those smoothed attributes marks a number of groups if it is wider than this factor.
EIGENGAP = 1.5
# A normal distribution fits a category far better than it deserves. So the attributes' gain in likelihood counts only
# up to this multiple of what they predict of the communities.
FIT_OVER_PREDICTION = 1.5
# Log-odds for staying where that start put a node. Without this the communities drift toward the attributes alone.
ANCHOR = 0.5
# Attributes that tell less than this many nats about a node's community are left out.
LEAST_INFORMATION = 0.005
# Labels settle on cliques, whose edges then look independent. So this share of a layer's unexplained chance of closing
# a triangle is a floor for the correlation of its votes. The whole of it would silence layers of large cliques.
CLOSURE_AS_CORRELATION = 0.6
# Each node is judged by a fit to the other four fifths.
FOLDS = 5

# ---- The block model

# A community's own rates weigh as much as its layer's average once it has this many edge ends.
PRIOR_ENDS = 100.0
# The most communities that a node's membership is spread over, which keeps memory linear in the nodes.
CANDIDATES = 12
# Counts in a near-complete graph hardly vary. This floor keeps the evidence from such counts finite.
LEAST_DISPERSION = 0.25
# Unexplained triangles per edge that sampling error alone can produce where the block model is right.
FEW_TRIANGLES = 0.1
# Pairs that expect more than this share of an edge are, in a sparse network, pairs of hubs.
LIKELY_EDGE = 0.25
# Below this inverse temperature the layers repeat each other too much for the block model to fit.
INDEPENDENT = 0.75
# Sweeps per unit share of nodes that change their mind, while searching and for the answer; and the most for burn-in.
SEARCH_EFFORT = 60
FINAL_EFFORT = 400
MOST_BURN_IN = 24
# Sweeps over this many edges cost so little that a strong signal is no reason to save on them.
CHEAP_EDGES = 50_000
# However few nodes are in doubt, an average visits this many edges if its effort allows. On a small network one node
# shifts the rates toward its own side for as long as it stays there.
FREE_VISITS = 1_000_000
# The rates are refitted once the share FEW of the nodes, less this many, has moved. On a small network each matters.
FEW_MOVES = 20
# A community's duplicate is among the few that it shares most edges with.
PARTNERS = 3
# Starting groups, if the network has the nodes for them. Too few can each hold several communities, and then differ too
# little to be split.
LEAST_SEEDS = 24
# Splitting and merging stop once a round changes the number of communities, or a community, by no more than this share.
SETTLED = 0.03
# If this share of the proposed communities holds, the next round splits twice. If this share of the evidence of
# unexplained triangles outlasts a round, the block model is given up.
MOSTLY = 0.7
# Evidence, in nats, that a split needs beyond its cost if hidden edges show no structure: odds of about 50 to 1.
DECISIVE = 4.0
# With k given, a group this much smaller than the mean does not use up one of the k if larger groups are on offer.
SIZEABLE = 0.1
# A component with less than this share of the edges, and no more edges than nodes, can arise by chance.
CHANCE_COMPONENT = 0.05
# Blocks come apart easily, as a lattice's do, if the rate of edges falls by this logarithm between their halves.
LOOSE = 1.4

# ---- Communities that change

# The hazard with which a node is first thought to move between two of its copies.
FIRST_HAZARD = 0.05
# The mean degree of the layers that a partition is first sought in, and of the windows in which new communities
# are, turn by turn. A wide window shows a faint community, and a narrow one a brief one.
AMPLE_DEGREE = 100
WINDOW_DEGREES = 36, 12, 6, 24, 16
# A partition serves as the start for each layer in which it has this share of its usual modularity.
EXPLAINED = 0.35
# Below this modularity it may be a blend of unrelated partitions, and fewer layers are tried.
FAINT = 0.2
# The share of the cost of naming their sides that two communities must earn to stay parted. The edges leave the
# rest open.
NAMING = 0.6
# Two communities whose rate of edges falls by this factor between them are as parted as any.
PARTED = 4.0
# A community goes on as another if they share this part of the smaller one, beyond what chance gives.
CONTINUES = 0.25
# A move is reported if it gets this many more of the node's layers right, in expectation.
MOVE_PRICE = 0.2
# Two sets of layers whose structures correlate by less than this are worth a word in the default mode's verdict.
ALIKE = 0.94

# ---- Readings

# Each reading has this many replicas, whose edges are reweighted by a gamma variable of this shape and of mean 1.
REPLICAS = 4
BOOTSTRAP = 10
# With more links than this, the readings move groups of nodes, which is faster and loses little.
MOST_LINKS = 300_000
# The log-odds of a reading for each unit of its stability; and what a unit of silhouette is worth against that.
BELIEF = 10.0
SILHOUETTE = 1.5
# A border earns belief once its `Contrast.border` is above this. Otherwise distant clouds are cut up by finer readings.
SHARP = 1.25
# The answer has this share of the best modularity, unless it is sharp and stable. Its labels must serve as a map.
NEAR_BEST = 0.9
# The share of the readings' votes in a node's membership. The rest is the last draw, which corrects single nodes.
VOTES_SHARE = 2 / 3
# Layers are unrelated if each one's groups have less than this part of their modularity in any other.
UNRELATED = 0.05
# In a continuum the rate of edges falls between communities by this first factor times the square of its fall between
# their halves, and by no more than the second. Measured on neighbour graphs of clouds.
CONTINUUM = 1.2, 6.7
# The mean confidence, or the agreement of replicas, from which a partition counts as sure.
SURE = 0.93

# ---- Views

# The most principal components of a view, as is usual for cells.
COMPONENTS = 50
# Samples on which it is learned what each view, and each of its components, is worth.
WEIGHED_SAMPLES = 10_000
# A view's weight starts as this power of its number of components. Otherwise a weak, narrow view counts too much.
WIDTH_POWER = 0.4
# Below this silhouette in the joined views, a reading's belief goes as this power of it.
FAINT_SILHOUETTE = 0.2
SILHOUETTE_POWER = 8.0
# The `Contrast.border` from which a reading of the joined views counts as wholly sharp.
REAL_BORDER = 0.5
# A part of a cluster is set apart only if it lies this far off, as a share of the usual distance between clusters.
# Nearer parts are a finer level, which the consensus has weighed already.
SET_APART = 0.75
# The highest resolution at which the graph of the joined views is read.
FINEST_RESOLUTION = 16.0
# On many samples, the readings move the groups of a resolution this many times higher. Their number is then bounded.
FINER = 4
# Where they stand in for the mixture, all of a sample's neighbours together count as this many independent votes.
NEIGHBOUR_VOTES = 4.0
# A sample is linked to this many neighbours, but to no more than one for every so many samples.
NEIGHBOURS = 15
SAMPLES_PER_NEIGHBOUR = 8

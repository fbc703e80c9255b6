// The trustworthy paths of 2 * hop edges from the requester, in bundles. A row stands for all that reach `here` along
// `via`: how many they are, and their summed direct trust. Listing them would not finish at a hub.
// Three hops take six steps. For fewer, the first steps are idle.
MATCH (here:Requester {id: $requester})
WITH 6 - 2 * hop AS idle, here, null AS via, 1.0 AS paths, 0.0 AS trust
@include trust/paths/extend
@include trust/paths/extend
@include trust/paths/extend
@include trust/paths/extend
@include trust/paths/extend
@include trust/paths/extend

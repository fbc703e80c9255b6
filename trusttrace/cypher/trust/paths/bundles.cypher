// steps[n] holds the trustworthy paths of n edges from the requester, in bundles. A bundle stands for all that reach
// `here` along `via`: how many they are, and their summed direct trust. Listing them would not finish at a hub.
MATCH (requester:Requester {id: $requester}) WHERE 0 <= $hops <= 3
WITH [[{here: requester, via: null, paths: 1.0, trust: 0.0}]] AS steps
@include trust/paths/extend
@include trust/paths/extend
@include trust/paths/extend
@include trust/paths/extend
@include trust/paths/extend
@include trust/paths/extend

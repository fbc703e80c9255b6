// Path sums for one pair: this, then extend.cypher twice for each hop, then finish.cypher.
// A row stands for all the paths that reach `here` along `via`: how many they are, and their summed direct trust.
MATCH (here:Requester {id: $requester})
WITH here, null AS via, 1.0 AS paths, 0.0 AS trust

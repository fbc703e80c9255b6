// How many have each verdict now, people's decisions included.
MATCH (n:Identity)
RETURN n.verdict AS verdict, count(*) AS accounts
ORDER BY verdict

// The ids of the spam accounts.
MATCH (n:Identity:Spam)
RETURN collect(n.id) AS ids

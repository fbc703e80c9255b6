// Everyone that this account has decided work with.
MATCH (n:Identity {id: $id})-[e:TRUSTS|DISTRUSTS]-(other)
WHERE NOT ($same_ids AND other.id = n.id)
RETURN other.id AS id, e:TRUSTS AS trusted, e.direct_trust AS direct_trust, e.decided AS decided,
       other.verdict AS verdict, coalesce(other.credibility, other.trust_score) AS standing

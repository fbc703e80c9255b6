// The other parties, those with the most decided work first.
MATCH (:Identity {id: $id})-[e:TRUSTS|DISTRUSTS]-(other)
RETURN other.id AS id, other.verdict AS verdict, other.label AS label, other.verified AS verified,
       CASE WHEN other:Requester THEN other.credibility ELSE other.trust_score END AS score,
       e:TRUSTS AS trusted, e.direct_trust AS direct_trust, e.decided AS decided
ORDER BY decided DESC, other:Spam DESC, other:Grey DESC, coalesce(score, 0) DESC, id
LIMIT $top

// The trust partners of these accounts, the most particular first, each with its other partners.
// A hub's partners have nothing in common, so they are not read.
MATCH (n:Identity)-[:TRUSTS]-(partner) WHERE n.id IN $ids
WITH partner, count(*) AS shared, COUNT { (partner)-[:TRUSTS]-() } AS degree
ORDER BY toFloat(shared) / degree DESC, partner.id LIMIT $most
RETURN partner.id AS id, shared, degree, coalesce(partner.credibility, partner.trust_score, 0.5) AS standing,
       CASE WHEN degree > $hub THEN [] ELSE [(partner)-[:TRUSTS]-(fellow) | fellow.id] END AS fellows

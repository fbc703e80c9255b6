// Accounts and rings whose ids hold the text, whatever their case and spaces. The shortest ids come first.
CALL () {
  MATCH (n:Worker) RETURN 'worker' AS role, n, n.id AS id
  UNION ALL MATCH (n:Requester) RETURN 'requester' AS role, n, n.id AS id
  UNION ALL MATCH (n:Ring) RETURN 'ring' AS role, n, n.id AS id
  UNION ALL MATCH (n:RingReview) WHERE NOT EXISTS { (:Ring {id: n.ring}) }
            RETURN DISTINCT 'ring' AS role, null AS n, n.ring AS id
}
WITH role, n, id WHERE role IN $roles AND toLower(replace(id, ' ', '')) CONTAINS $search
RETURN role, id, n.verdict AS verdict, n.label AS label, n.reason AS reason
ORDER BY size(replace(id, ' ', '')), role DESC, id LIMIT $top

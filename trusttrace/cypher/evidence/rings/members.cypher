MATCH (n)-[member:IN_RING]->(:Ring {id: $ring})
RETURN CASE WHEN n:Worker THEN 'worker' ELSE 'requester' END AS role, n.id AS id, member.role AS part,
       n.verdict AS verdict, n.label AS label, n.spam_probability AS spam_probability,
       n.approval_rate AS approval_rate, n.transactions AS transactions, n.reason AS reason
ORDER BY role DESC, part DESC, coalesce(transactions, 0) DESC, id

// What is known of these workers besides their answers. A rating says too little of accuracy to count.
UNWIND $workers AS id
MATCH (w:Worker {id: id})
WITH w, CASE WHEN $has_statuses THEN [(w)<-[t:TRANSACTED]-() | t.status] ELSE [] END AS statuses
RETURN w.id AS worker, w.verdict AS verdict, w.label AS label,
       size([status IN statuses WHERE status = 'approved']) AS approved,
       size([status IN statuses WHERE status IN $decided]) AS decided

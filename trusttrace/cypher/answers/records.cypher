// What is known of these workers besides their answers. A rating says too little of accuracy to count.
UNWIND $workers AS id
MATCH (w:Worker {id: id})
RETURN id AS worker, w.verdict AS verdict, w.label AS label,
       COUNT { (w)<-[:TRANSACTED {status: 'approved'}]-() } AS approved,
       COUNT { (w)<-[t:TRANSACTED]-() WHERE t.status IN ['approved', 'rejected'] } AS decided

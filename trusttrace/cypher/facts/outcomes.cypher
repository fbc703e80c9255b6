// A rating counts as approved if it is above the middle of its scale.
MATCH ()-[t:TRANSACTED]->()
RETURN count(CASE WHEN t.outcome > $approved_above THEN 1 END) AS approved,
       count(CASE WHEN t.outcome <= $approved_above THEN 1 END) AS rejected,
       count(CASE WHEN t.outcome IS NULL THEN 1 END) AS undecided,
       max(CASE WHEN t.time <= datetime() + duration('P1D') THEN t.time END) AS newest_transaction

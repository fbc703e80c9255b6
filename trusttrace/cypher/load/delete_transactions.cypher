UNWIND $rows AS row
MATCH ()-[t:TRANSACTED {key: row.key}]->()
DELETE t

UNWIND $rows AS row
MATCH ()-[a:ANSWERED {key: row.key}]->()
DELETE a

UNWIND $rows AS row
MATCH ()-[a:ANSWERED {key: row.key}]->()
USING INDEX a:ANSWERED(key)
DELETE a

UNWIND $rows AS row
MATCH ()-[t:TRANSACTED {key: row.key}]->()
USING INDEX t:TRANSACTED(key)
DELETE t

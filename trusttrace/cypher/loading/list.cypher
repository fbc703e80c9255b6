MATCH (load:Load)
RETURN properties(load) AS load ORDER BY load.id

MATCH (load:Load)
WITH load ORDER BY load.id DESC LIMIT 1
SET load.digests = coalesce(load.digests, []) + $digests

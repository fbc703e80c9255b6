MATCH (part:ScoreModel)
RETURN part.name AS name, part.content AS content ORDER BY part.number

// Workers whose answers are gone since the last `truth`.
MATCH (w:Worker) WHERE w.expertise_domains IS NOT NULL AND NOT EXISTS { (w)-[:ANSWERED]->() }
REMOVE w.expertise_domains, w.expertise_levels, w.expertise_answers

// Three lists in step. They are kept on the worker, so that erasing the worker erases them.
UNWIND $rows AS row
MATCH (w:Worker {id: row.worker})
SET w.expertise_domains = row.domain, w.expertise_levels = row.expertise, w.expertise_answers = row.answers

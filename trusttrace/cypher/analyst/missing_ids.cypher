UNWIND $named AS one
WITH one WHERE NOT CASE one.kind
  WHEN 'worker' THEN EXISTS { (:Worker {id: one.id}) }
  WHEN 'requester' THEN EXISTS { (:Requester {id: one.id}) }
  WHEN 'ring' THEN EXISTS { (:Ring {id: one.id}) }
  WHEN 'run' THEN EXISTS { (:Run {id: one.id}) }
  WHEN 'task' THEN EXISTS { (:Task {id: one.id}) }
END
RETURN one.kind AS kind, collect(one.id) AS ids

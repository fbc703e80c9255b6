RETURN EXISTS { (:Identity {id: $id}) } AS found

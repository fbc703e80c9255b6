// From format 3, `arranged` is a property of ours. A user's own column of that name becomes `own_arranged`.
CALL () {
  MATCH ()-[holder:TRANSACTED]->() RETURN holder
  UNION ALL
  MATCH (holder:Worker|Requester|Overwritten) RETURN holder
}
WITH holder WHERE holder.arranged IS NOT NULL
CALL (holder) { SET holder.own_arranged = holder.arranged REMOVE holder.arranged } IN TRANSACTIONS OF 20000 ROWS

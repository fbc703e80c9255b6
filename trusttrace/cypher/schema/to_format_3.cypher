// Wherever the user's own columns are listed, `arranged` becomes `own_arranged`.
CALL () {
  MATCH (load:Load)
  SET load.before = replace(load.before, '"arranged"', '"own_arranged"'),
      load.after = replace(load.after, '"arranged"', '"own_arranged"')
}
CALL () {
  MATCH (old:Overwritten) WHERE old.overwritten_columns CONTAINS '"arranged"'
  SET old.overwritten_columns = replace(old.overwritten_columns, '"arranged"', '"own_arranged"')
}
// The last run's score model gains a table of arranged pairs, which is empty.
CALL () {
  MATCH (:ScoreModel {name: 'numbers', number: 0})
  MERGE (table:ScoreModel {name: 'arranged', number: 0})
  SET table.content = $none_arranged
}
MATCH (marker:TrustTrace {id: 'graph'})
SET marker.columns = [name IN marker.columns | CASE name WHEN 'arranged' THEN 'own_arranged' ELSE name END],
    marker.properties = [name IN marker.properties | CASE name WHEN 'arranged' THEN 'own_arranged' ELSE name END],
    marker.format_version = 3

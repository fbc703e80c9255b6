// Is the analyst's query that carries this mark still at work?
SHOW TRANSACTIONS YIELD metaData WHERE metaData.trusttrace_query = $mark
RETURN count(*) > 0 AS running

SHOW TRANSACTIONS YIELD transactionId AS id, metaData WHERE metaData.trusttrace_query = $mark
TERMINATE TRANSACTIONS id YIELD message
RETURN message

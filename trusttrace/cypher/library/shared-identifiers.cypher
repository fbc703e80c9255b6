// Which accounts share a device, an address or a payout account?
// Needs `load --link`. An identifier used by very many, such as an office's address, says little.
// $max_accounts = 20: leave out identifiers with more accounts than this
MATCH (account)-[:USES]->(i:Identifier)
WITH i, account ORDER BY account.id
WITH i, collect(account) AS accounts
WHERE 2 <= size(accounts) <= $max_accounts
RETURN i.kind AS kind, size(accounts) AS accounts, size([a IN accounts WHERE a:Spam]) AS spam,
       [a IN accounts WHERE a:Worker | a.id] AS worker_ids,
       [a IN accounts WHERE a:Requester | a.id] AS requester_ids
ORDER BY spam DESC, accounts DESC, worker_ids

"""Trust-network analytics on Neo4j."""

"""Pure numerics on arrays: nothing here knows of Neo4j, files or the terminal."""

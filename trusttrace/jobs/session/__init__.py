"""What every job works with: settings, the connection, the writer's lock and the managed server."""

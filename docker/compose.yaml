# docs/operations.md explains how to run this. Every secret comes from the environment, and none has a default.
name: trusttrace

x-trusttrace: &trusttrace
  image: trusttrace:local
  build: {context: .., dockerfile: docker/Dockerfile}
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-graph: &graph
  TRUSTTRACE_URI: bolt://neo4j:7687
  NEO4J_PASSWORD: ${NEO4J_PASSWORD:?Choose a password of at least 8 characters for Neo4j}

x-alerts: &alerts
  TRUSTTRACE_WEBHOOK: ${TRUSTTRACE_WEBHOOK:-}
  TRUSTTRACE_WEBHOOK_SECRET: ${TRUSTTRACE_WEBHOOK_SECRET:-}

x-needs-neo4j: &needs-neo4j
  neo4j: {condition: service_healthy}

services:
  neo4j:
    image: neo4j:5.26.30-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?Choose a password of at least 8 characters for Neo4j}
      NEO4J_server_memory_heap_max__size: ${HEAP:-1536m}
      NEO4J_server_memory_pagecache_size: ${PAGE_CACHE:-2g}
      NEO4J_db_memory_transaction_max: 768m
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
    ports: ["127.0.0.1:7474:7474", "127.0.0.1:7687:7687"]
    volumes: ["neo4j:/data"]
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://localhost:7474"]
      interval: 5s
      retries: 60

  # It runs once and exits. The host's scheduler starts it each night.
  nightly:
    <<: *trusttrace
    profiles: [job]
    command: [screen, /inbox]
    depends_on: *needs-neo4j
    environment:
      <<: [*graph, *alerts]
      TRUSTTRACE_CLUSTER: ${TRUSTTRACE_CLUSTER:-}
    volumes: ["workspace:/data", "${INBOX:-./inbox}:/inbox:ro"]

  console:
    <<: *trusttrace
    restart: unless-stopped
    command: [serve, --host, 0.0.0.0, --port, "8000", --allow-host, console]
    depends_on: *needs-neo4j
    environment:
      <<: [*graph, *alerts]
      TRUSTTRACE_TOKEN: ${TRUSTTRACE_TOKEN:?Choose a token for analysts}
      TRUSTTRACE_LOOKUP_TOKEN: ${TRUSTTRACE_LOOKUP_TOKEN:?Choose another token for lookups}
      TRUSTTRACE_POST_TOKEN: ${TRUSTTRACE_POST_TOKEN:-}  # if empty, one is generated into /data
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["workspace:/data"]

  # Dask runs any code that it is sent, so its ports are never published.
  scheduler:
    <<: *trusttrace
    profiles: [cluster]
    entrypoint: [dask, scheduler, --no-dashboard]

  worker:
    <<: *trusttrace
    profiles: [cluster]
    entrypoint: [dask, worker, "tcp://scheduler:8786", --nthreads, "1", --memory-limit, "${WORKER_MEMORY:-4GB}"]
    depends_on: [scheduler]
    deploy: {replicas: 2}

volumes:
  neo4j:
  workspace:

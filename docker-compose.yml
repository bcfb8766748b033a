# Apache Hadoop 2.10.2, pseudo-distributed. Start it with: docker compose up --wait
# docs/cluster.md explains it, and .env.example lists the settings.
name: mrlab

x-environment: &environment
  MRLAB_PORT_PREFIX: ${MRLAB_PORT_PREFIX:-}

x-health: &health
  start_period: 2m
  start_interval: 100ms
  interval: 15s
  timeout: 15s
  retries: 2

x-service: &service
  image: ${MRLAB_IMAGE:-mrlab-hadoop:2.10.2}
  pull_policy: never # `network` builds it
  init: true
  restart: on-failure
  environment: *environment
  security_opt: [no-new-privileges:true]
  logging: {driver: json-file, options: {max-size: 5m, max-file: "2"}}

x-daemon: &daemon
  <<: *service
  user: hadoop
  cap_drop: [ALL]
  network_mode: service:network

services:
  # Owns the network namespace that all the others share. Its name is localhost, so every address that Hadoop
  # advertises is right on the host too.
  network:
    <<: *service
    build:
      context: hadoop
      args:
        BASE_IMAGE: ${MRLAB_BASE_IMAGE:-debian:bookworm-slim}
        APT_MIRROR: ${MRLAB_APT_MIRROR:-}
        MAVEN_MIRROR: ${MRLAB_MAVEN_MIRROR:-}
        PIP_MIRROR: ${MRLAB_PIP_MIRROR:-}
    user: hadoop
    cap_drop: [ALL]
    command: [/opt/hadoop/libexec/gateway]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, network]}
    hostname: localhost
    extra_hosts: ["master:127.0.0.1"]
    sysctls:
      # Keeps outgoing connections off the web ports, whatever the prefix.
      net.ipv4.ip_local_reserved_ports: ${MRLAB_PORT_PREFIX:-50}042-${MRLAB_PORT_PREFIX:-50}088,${MRLAB_PORT_PREFIX:-19}888
    ports:
      - 127.0.0.1:${MRLAB_PORT_PREFIX:-8}088:${MRLAB_PORT_PREFIX:-8}088 # YARN
      - 127.0.0.1:${MRLAB_PORT_PREFIX:-50}070:${MRLAB_PORT_PREFIX:-50}070 # HDFS
      - 127.0.0.1:${MRLAB_PORT_PREFIX:-19}888:${MRLAB_PORT_PREFIX:-19}888 # job history
      # The NodeManagers and the DataNodes of up to four workers.
      - 127.0.0.1:${MRLAB_PORT_PREFIX:-8}042-${MRLAB_PORT_PREFIX:-8}045:${MRLAB_PORT_PREFIX:-8}042-${MRLAB_PORT_PREFIX:-8}045
      - 127.0.0.1:${MRLAB_PORT_PREFIX:-50}075-${MRLAB_PORT_PREFIX:-50}078:${MRLAB_PORT_PREFIX:-50}075-${MRLAB_PORT_PREFIX:-50}078

  namenode:
    <<: *daemon
    command: [/opt/hadoop/libexec/start, namenode]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, namenode]}
    volumes:
      - namenode:/data/namenode
      # Only to see whether they hold blocks before it formats.
      - datanode:/data/datanode:ro
      - datanode2:/data/datanode2:ro
      - datanode3:/data/datanode3:ro
      - datanode4:/data/datanode4:ro

  datanode:
    <<: *daemon
    command: [/opt/hadoop/libexec/start, datanode]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, datanode]}
    volumes: [datanode:/data/datanode]

  resourcemanager:
    <<: *daemon
    command: [/opt/hadoop/libexec/start, resourcemanager]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, resourcemanager]}

  nodemanager:
    <<: *daemon
    command: [/opt/hadoop/libexec/start, nodemanager]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, nodemanager]}
    volumes: [logs:/var/log/hadoop]

  historyserver:
    <<: *daemon
    command: [/opt/hadoop/libexec/start, historyserver]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, historyserver]}

  # Where you type commands: docker compose exec client bash
  client:
    <<: *service
    network_mode: service:network
    environment:
      <<: *environment
      PIP_INDEX_URL: ${MRLAB_PIP_MIRROR:-}
    command: [/opt/hadoop/libexec/start, client]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, client]}
    working_dir: /lab
    volumes:
      - .:/lab
      - logs:/var/log/hadoop:ro # mrjob reads a failed task's log from here

  # More workers: mrlab up --workers 3
  datanode2:
    <<: *daemon
    profiles: [worker2]
    environment: {<<: *environment, MRLAB_WORKER: 2}
    command: [/opt/hadoop/libexec/start, datanode]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, datanode]}
    volumes: [datanode2:/data/datanode]

  nodemanager2:
    <<: *daemon
    profiles: [worker2]
    environment: {<<: *environment, MRLAB_WORKER: 2}
    command: [/opt/hadoop/libexec/start, nodemanager]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, nodemanager]}
    volumes: [logs:/var/log/hadoop]

  datanode3:
    <<: *daemon
    profiles: [worker3]
    environment: {<<: *environment, MRLAB_WORKER: 3}
    command: [/opt/hadoop/libexec/start, datanode]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, datanode]}
    volumes: [datanode3:/data/datanode]

  nodemanager3:
    <<: *daemon
    profiles: [worker3]
    environment: {<<: *environment, MRLAB_WORKER: 3}
    command: [/opt/hadoop/libexec/start, nodemanager]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, nodemanager]}
    volumes: [logs:/var/log/hadoop]

  datanode4:
    <<: *daemon
    profiles: [worker4]
    environment: {<<: *environment, MRLAB_WORKER: 4}
    command: [/opt/hadoop/libexec/start, datanode]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, datanode]}
    volumes: [datanode4:/data/datanode]

  nodemanager4:
    <<: *daemon
    profiles: [worker4]
    environment: {<<: *environment, MRLAB_WORKER: 4}
    command: [/opt/hadoop/libexec/start, nodemanager]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, nodemanager]}
    volumes: [logs:/var/log/hadoop]

volumes:
  namenode:
  datanode:
  datanode2:
  datanode3:
  datanode4:
  logs:

# Apache Hadoop 2.10.2, pseudo-distributed. Start it with: docker compose up --wait
# docs/cluster.md explains it, and .env.example lists the settings.
# The defaults here are Hadoop 2's. For Hadoop 3, docker-compose.hadoop3.yml and mrlab add hadoop/versions/3.env.
name: mrlab

x-environment: &environment
  MRLAB_PORT_PREFIX: ${MRLAB_PORT_PREFIX:-}
  MRLAB_VOLUMES_OF: ${MRLAB_HADOOP_MAJOR:-2}

# Holds the settings that depend on the number of workers. The NameNode and the DataNodes keep it up to date.
# The socket between `ide` and the gateway is here too.
x-settings: &settings settings:/var/lib/mrlab
x-settings-read-only: &read-settings settings:/var/lib/mrlab:ro

x-health: &health
  start_period: 2m
  start_interval: 100ms
  interval: 15s
  timeout: 15s
  retries: 2

x-service: &service
  image: ${MRLAB_IMAGE:-mrlab-hadoop:${MRLAB_HADOOP_RELEASE:-2.10.2}}
  pull_policy: never # The `network` service builds the image.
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
  # Owns the network namespace that all other services share. Its host name is localhost, so every address that Hadoop
  # advertises also works on the host.
  network:
    <<: *service
    build:
      context: hadoop
      args:
        HADOOP: ${MRLAB_HADOOP_MAJOR:-2}
        BASE_IMAGE: ${MRLAB_BASE_IMAGE:-debian:bookworm-slim}
        APT_MIRROR: ${MRLAB_APT_MIRROR:-}
        MAVEN_MIRROR: ${MRLAB_MAVEN_MIRROR:-}
        PIP_MIRROR: ${MRLAB_PIP_MIRROR:-}
    user: hadoop
    cap_drop: [ALL]
    environment:
      <<: *environment
      MRLAB_KEY: ${MRLAB_KEY:-}
      MRLAB_TRUSTED_SOURCE: ${MRLAB_TRUSTED_SOURCE:-}
    command: [/opt/hadoop/libexec/gateway]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, network]}
    volumes: [*settings]
    hostname: localhost
    extra_hosts: ["master:127.0.0.1"]
    sysctls:
      # Stops an outgoing connection from taking a port before its daemon does.
      net.ipv4.ip_local_reserved_ports: ${MRLAB_PORT_PREFIX:-50}042-${MRLAB_PORT_PREFIX:-50}242,${MRLAB_PORT_PREFIX:-19}864-${MRLAB_PORT_PREFIX:-19}888
    ports:
      - 127.0.0.1:${MRLAB_PORT_PREFIX:-8}088:${MRLAB_PORT_PREFIX:-8}088 # YARN
      - "127.0.0.1:${MRLAB_PORT_PREFIX:-${MRLAB_HDFS_THOUSANDS:-50}}${MRLAB_NAMENODE_PAGE:-070}\
        :${MRLAB_PORT_PREFIX:-${MRLAB_HDFS_THOUSANDS:-50}}${MRLAB_NAMENODE_PAGE:-070}" # HDFS
      - 127.0.0.1:${MRLAB_PORT_PREFIX:-19}888:${MRLAB_PORT_PREFIX:-19}888 # job history
      # The NodeManagers and the DataNodes of up to four workers.
      - 127.0.0.1:${MRLAB_PORT_PREFIX:-8}042-${MRLAB_PORT_PREFIX:-8}045:${MRLAB_PORT_PREFIX:-8}042-${MRLAB_PORT_PREFIX:-8}045
      - "127.0.0.1:${MRLAB_PORT_PREFIX:-${MRLAB_HDFS_THOUSANDS:-50}}${MRLAB_FIRST_DATANODE_PAGE:-075}\
        -${MRLAB_PORT_PREFIX:-${MRLAB_HDFS_THOUSANDS:-50}}${MRLAB_LAST_DATANODE_PAGE:-078}\
        :${MRLAB_PORT_PREFIX:-${MRLAB_HDFS_THOUSANDS:-50}}${MRLAB_FIRST_DATANODE_PAGE:-075}\
        -${MRLAB_PORT_PREFIX:-${MRLAB_HDFS_THOUSANDS:-50}}${MRLAB_LAST_DATANODE_PAGE:-078}"

  namenode:
    <<: *daemon
    command: [/opt/hadoop/libexec/start, namenode]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, namenode]}
    volumes:
      - namenode:/data/namenode
      - *settings
      # The NameNode looks at these to count the workers, and formats only if none of them holds blocks.
      - datanode:/data/datanode:ro
      - datanode2:/data/datanode2:ro
      - datanode3:/data/datanode3:ro
      - datanode4:/data/datanode4:ro

  datanode:
    <<: *daemon
    command: [/opt/hadoop/libexec/start, datanode]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, datanode]}
    volumes: [datanode:/data/datanode, *settings]

  resourcemanager:
    <<: *daemon
    command: [/opt/hadoop/libexec/start, resourcemanager]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, resourcemanager]}

  nodemanager:
    <<: *daemon
    command: [/opt/hadoop/libexec/start, nodemanager]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, nodemanager]}
    volumes: [logs:/var/log/hadoop, *read-settings]

  historyserver:
    <<: *daemon
    command: [/opt/hadoop/libexec/start, historyserver]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, historyserver]}

  # Where mrlab runs a job's driver and installs its packages. Unlike `client`, it sees none of the host's files.
  submitter:
    <<: *daemon
    user: nobody
    environment:
      <<: *environment
      HOME: /var/tmp
      MAVEN_OPTS: -Dmaven.repo.local=/var/cache/mrlab/maven
      HADOOP_CLIENT_OPTS: -Duser.name=root # A driver that asks Java for its user gets the one that HDFS knows.
      PIP_INDEX_URL: ${MRLAB_PIP_MIRROR:-}
      MRLAB_MAVEN_MIRROR: ${MRLAB_MAVEN_MIRROR:-}
    command: [/opt/hadoop/libexec/start, submitter]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, submitter]}
    volumes: [cache:/var/cache/mrlab, *read-settings] # The cache holds what Maven fetches.

  # Where you type commands: docker compose exec client bash
  client:
    <<: *service
    network_mode: service:network
    environment:
      <<: *environment
      HOME: /home/hadoop
      MRLAB_KEY: ${MRLAB_KEY:-} # For the links that mrlab prints here.
      PIP_INDEX_URL: ${MRLAB_PIP_MIRROR:-}
      MRLAB_MAVEN_MIRROR: ${MRLAB_MAVEN_MIRROR:-}
    command: [/opt/hadoop/libexec/start, client]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, client]}
    working_dir: /lab
    # SELinux would deny the checkout to the container. The other cure, the mount option z, relabels the user's files.
    security_opt: [no-new-privileges:true, label:disable]
    volumes:
      - ${MRLAB_CHECKOUT:-.}:/lab # An installed mrlab has no checkout, and names the volume `no-checkout` here.
      - home:/home/hadoop
      - hadoop-folder:/usr/local/hadoop # Handouts keep their own files there too.
      - logs:/var/log/hadoop:ro # mrjob reads a failed task's log from here.
      - *read-settings

  # Opens hdfs://localhost:9000 to programs on the host: mrlab up --ide
  ide:
    <<: *service
    profiles: [ide]
    environment:
      <<: *environment
      MRLAB_IDE_PORT: ${MRLAB_IDE_PORT:-} # The launcher without Python reads these two settings from here.
      MRLAB_CHOSEN_HADOOP: ${MRLAB_HADOOP:-2}
    depends_on: {network: {condition: service_healthy}}
    user: hadoop
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true, label:disable] # SELinux would deny it the gateway's socket.
    command: [/opt/hadoop/libexec/gateway-ide]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, namenode]} # It listens on the same port.
    volumes: [*read-settings]
    ports:
      - 127.0.0.1:${MRLAB_IDE_PORT:-9000}:9000 # the NameNode
      # The DataNodes. A client calls each on the port that the NameNode names, so both sides must be the same.
      - 127.0.0.1:${MRLAB_PORT_PREFIX:-9}211-${MRLAB_PORT_PREFIX:-9}212:${MRLAB_PORT_PREFIX:-9}211-${MRLAB_PORT_PREFIX:-9}212
      - 127.0.0.1:${MRLAB_PORT_PREFIX:-9}221-${MRLAB_PORT_PREFIX:-9}222:${MRLAB_PORT_PREFIX:-9}221-${MRLAB_PORT_PREFIX:-9}222
      - 127.0.0.1:${MRLAB_PORT_PREFIX:-9}231-${MRLAB_PORT_PREFIX:-9}232:${MRLAB_PORT_PREFIX:-9}231-${MRLAB_PORT_PREFIX:-9}232
      - 127.0.0.1:${MRLAB_PORT_PREFIX:-9}241-${MRLAB_PORT_PREFIX:-9}242:${MRLAB_PORT_PREFIX:-9}241-${MRLAB_PORT_PREFIX:-9}242

  # More workers: mrlab up --workers 3
  datanode2:
    <<: *daemon
    profiles: [worker2]
    environment: {<<: *environment, MRLAB_WORKER: 2}
    command: [/opt/hadoop/libexec/start, datanode]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, datanode]}
    volumes: [datanode2:/data/datanode, *settings]

  nodemanager2:
    <<: *daemon
    profiles: [worker2]
    environment: {<<: *environment, MRLAB_WORKER: 2}
    command: [/opt/hadoop/libexec/start, nodemanager]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, nodemanager]}
    volumes: [logs:/var/log/hadoop, *read-settings]

  datanode3:
    <<: *daemon
    profiles: [worker3]
    environment: {<<: *environment, MRLAB_WORKER: 3}
    command: [/opt/hadoop/libexec/start, datanode]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, datanode]}
    volumes: [datanode3:/data/datanode, *settings]

  nodemanager3:
    <<: *daemon
    profiles: [worker3]
    environment: {<<: *environment, MRLAB_WORKER: 3}
    command: [/opt/hadoop/libexec/start, nodemanager]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, nodemanager]}
    volumes: [logs:/var/log/hadoop, *read-settings]

  datanode4:
    <<: *daemon
    profiles: [worker4]
    environment: {<<: *environment, MRLAB_WORKER: 4}
    command: [/opt/hadoop/libexec/start, datanode]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, datanode]}
    volumes: [datanode4:/data/datanode, *settings]

  nodemanager4:
    <<: *daemon
    profiles: [worker4]
    environment: {<<: *environment, MRLAB_WORKER: 4}
    command: [/opt/hadoop/libexec/start, nodemanager]
    healthcheck: {<<: *health, test: [CMD, /opt/hadoop/libexec/health, nodemanager]}
    volumes: [logs:/var/log/hadoop, *read-settings]

volumes:
  namenode: {name: "${COMPOSE_PROJECT_NAME}_namenode${MRLAB_VOLUME_SUFFIX:-}"}
  datanode: {name: "${COMPOSE_PROJECT_NAME}_datanode${MRLAB_VOLUME_SUFFIX:-}"}
  datanode2: {name: "${COMPOSE_PROJECT_NAME}_datanode2${MRLAB_VOLUME_SUFFIX:-}"}
  datanode3: {name: "${COMPOSE_PROJECT_NAME}_datanode3${MRLAB_VOLUME_SUFFIX:-}"}
  datanode4: {name: "${COMPOSE_PROJECT_NAME}_datanode4${MRLAB_VOLUME_SUFFIX:-}"}
  logs: {name: "${COMPOSE_PROJECT_NAME}_logs${MRLAB_VOLUME_SUFFIX:-}"}
  settings: {name: "${COMPOSE_PROJECT_NAME}_settings${MRLAB_VOLUME_SUFFIX:-}"}
  cache: {name: "${COMPOSE_PROJECT_NAME}_cache${MRLAB_VOLUME_SUFFIX:-}"}
  home: {name: "${COMPOSE_PROJECT_NAME}_home${MRLAB_VOLUME_SUFFIX:-}"}
  hadoop-folder: {name: "${COMPOSE_PROJECT_NAME}_hadoop-folder${MRLAB_VOLUME_SUFFIX:-}"}
  no-checkout:

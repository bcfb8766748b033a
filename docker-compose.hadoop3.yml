# The same lab with Apache Hadoop 3. Start it with: docker compose -f docker-compose.hadoop3.yml up --wait
# docs/hadoop-3.md explains it.
name: mrlab

include:
  - path: docker-compose.yml
    env_file: hadoop/versions/3.env

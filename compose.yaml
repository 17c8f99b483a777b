# A server, PostgreSQL and two nodes. Put POSTGRES_PASSWORD, CRAWLPROJECT_SECRET_KEY and any other setting in .env.
x-crawlproject: &crawlproject
  build: .
  restart: unless-stopped
  # Chromium needs more than Docker's 64 MB.
  shm_size: 1gb
  depends_on:
    postgres:
      condition: service_healthy
  extra_hosts:
    # For a model or a proxy on the machine that runs Docker.
    - host.docker.internal:host-gateway
  env_file: .env
  # These come before the file's.
  environment: &environment
    CRAWLPROJECT_HOME: /data
    CRAWLPROJECT_DATABASE_URL: postgresql://crawlproject@postgres/crawlproject
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    CRAWLPROJECT_SECRET_KEY: ${CRAWLPROJECT_SECRET_KEY:?choose a long random text}

x-node: &node
  <<: *crawlproject
  command: ["scrapyd", "--pidfile="]

services:
  server:
    <<: *crawlproject
    command: ["crawlproject", "serve", "--host", "0.0.0.0"]
    environment:
      <<: *environment
      CRAWLPROJECT_NODES: http://node1:6800,http://node2:6800
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - server:/data
  node1: *node
  node2: *node
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: crawlproject
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "crawlproject"]
      interval: 2s
      retries: 30
    volumes:
      - postgres:/var/lib/postgresql/data

volumes:
  server:
  postgres:

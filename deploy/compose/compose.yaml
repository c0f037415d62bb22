# Two gateways and two host nodes behind nginx, on one machine. Run ./init once, then `docker compose up -d --build`.
name: remuda

x-remuda: &remuda
  image: remuda:compose
  pull_policy: never
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-node: &node
  <<: *remuda
  restart: unless-stopped
  deploy: {replicas: 2}
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_started}

x-database: &database
  REMUDA_DATABASE_URL: postgres://remuda:${POSTGRES_PASSWORD:?run ./init first}@postgres:5432/remuda?sslmode=disable

x-cluster: &cluster
  <<: *database
  REMUDA_REDIS_URL: redis://:${REDIS_PASSWORD:?run ./init first}@redis:6379
  REMUDA_SECRET: ${REMUDA_SECRET:?run ./init first}
  REMUDA_OTHER_SECRET: ${REMUDA_OTHER_SECRET:-}
  REMUDA_PUBLIC_URL: ${REMUDA_PUBLIC_URL:-http://localhost:7420}

services:
  proxy:
    image: nginx:stable
    restart: unless-stopped
    ports: ["${PUBLISH:-127.0.0.1:7420}:7420"]
    volumes: ["./proxy.conf:/etc/nginx/conf.d/default.conf:ro"]
    depends_on:
      gateway: {condition: service_healthy}

  gateway:
    <<: *node
    command: [gateway]
    env_file: [gateway.env]
    environment:
      <<: *cluster
      REMUDA_LISTEN: 0.0.0.0:7420
      REMUDA_OPS_LISTEN: 0.0.0.0:7421
    stop_grace_period: 20s
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:7421/readyz"]
      interval: 5s

  host:
    <<: *node
    # Replicas share their service's name, so each advertises its own address.
    entrypoint: [tini, --, sh, -c]
    command: ['exec remuda host --advertise "$$(hostname -i | tr " " "\n" | grep -m1 -F .):7430"']
    env_file: [host.env]
    environment:
      <<: *cluster
      REMUDA_LISTEN: 0.0.0.0:7430
      REMUDA_OPS_LISTEN: 0.0.0.0:7431
      REMUDA_DATA: /var/lib/remuda/host
      REMUDA_BLOB_URL: file:///var/lib/remuda/blobs
      REMUDA_DRAIN_GRACE: 120s
    stop_grace_period: 135s
    mem_limit: ${HOST_MEMORY:-8g}
    # The sandbox makes namespaces and mounts its own /proc, which Docker's defaults forbid. It needs no capability.
    security_opt: ["no-new-privileges:true", seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    volumes:
      - /var/lib/remuda/host
      - blobs:/var/lib/remuda/blobs
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:7431/readyz"]
      interval: 5s

  migrate:
    <<: *remuda
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
      args:
        EXTRA_PACKAGES: ${EXTRA_PACKAGES:-}
    command: [migrate]
    environment: *database
    depends_on:
      postgres: {condition: service_healthy}

  model:
    <<: *remuda
    restart: unless-stopped
    command: [scripted-model, --listen, "0.0.0.0:7440"]

  postgres:
    image: postgres:17-bookworm
    restart: unless-stopped
    # An error's detail can quote a row, and rows hold prompts.
    command: [-c, log_error_verbosity=terse, -c, tcp_keepalives_idle=60]
    environment:
      POSTGRES_USER: remuda
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run ./init first}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -q, -U, remuda, -h, 127.0.0.1]
      interval: 2s
      start_period: 1m

  redis:
    image: redis:7.2-bookworm
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?run ./init first}"]

volumes:
  blobs:
  postgres:

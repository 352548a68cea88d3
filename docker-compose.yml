# `docker compose up -d`, then `docker compose logs prepare` for the first administrator's link.
# docs/deployment.md covers TLS and USB scanners.
name: handweb

x-unprivileged: &unprivileged
  user: "999:999"
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-site: &site
  <<: *unprivileged
  build: .
  init: true
  restart: unless-stopped
  environment:
    HANDWEB_URL: ${HANDWEB_URL:-http://127.0.0.1:8000}
    HANDWEB_BEHIND_PROXY: ${HANDWEB_BEHIND_PROXY:-0}
    HANDWEB_TIME_ZONE: ${HANDWEB_TIME_ZONE:-UTC}
    DATABASE_URL: postgres://handweb@postgres:5432/handweb
    DATABASE_PASSWORD_FILE: /passwords/postgres
    REDIS_URL: redis://redis:6379/0
    REDIS_PASSWORD_FILE: /passwords/redis
  volumes:
    - data:/data
    - keys:/keys
    - passwords:/passwords:ro
  depends_on:
    prepare: {condition: service_completed_successfully}

x-health: &health
  interval: 30s
  timeout: 20s
  start_period: 60s

services:
  passwords:
    <<: *unprivileged
    build: .
    command: [handweb, passwords, /passwords]
    volumes:
      - passwords:/passwords

  postgres:
    <<: *unprivileged
    image: postgres:17-bookworm
    restart: unless-stopped
    # Each thread of the web server and of the capture worker keeps a connection.
    command: [postgres, -c, max_connections=200]
    shm_size: 256m
    environment:
      POSTGRES_USER: handweb
      POSTGRES_PASSWORD_FILE: /passwords/postgres
    volumes:
      - postgres:/var/lib/postgresql/data
      - passwords:/passwords:ro
    depends_on:
      passwords: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=handweb]
      interval: 5s
      start_period: 60s

  redis:
    <<: *unprivileged
    image: redis:7-bookworm
    restart: unless-stopped
    # It needs no volume: jobs are rows in the database, and lost messages are sent again.
    command: [redis-server, /passwords/redis.conf, --port, "6379", --save, ""]
    volumes:
      - passwords:/passwords:ro
    depends_on:
      passwords: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD-SHELL, "REDISCLI_AUTH=$$(cat /passwords/redis) redis-cli -p 6379 ping | grep PONG"]
      interval: 5s

  prepare:
    <<: *site
    command: [handweb, prepare]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}

  web:
    <<: *site
    command: [handweb, web, "--bind=0.0.0.0:8000"]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]

  capture:
    <<: *site
    command: [handweb, worker, capture]
    healthcheck:
      <<: *health
      test: [CMD, handweb, pulse, capture]

  recognition:
    <<: *site
    command: [handweb, worker, recognition, --concurrency=1]
    deploy:
      replicas: 2
    healthcheck:
      <<: *health
      test: [CMD, handweb, pulse, recognition]

  long:
    <<: *site
    command: [handweb, worker, long]
    cpu_shares: 64 # The worker's own low priority counts only inside its container.
    healthcheck:
      <<: *health
      test: [CMD, handweb, pulse, long]

  scheduler:
    <<: *site
    command: [handweb, scheduler]
    healthcheck:
      <<: *health
      # Workers answer only when the scheduler asks.
      test: [CMD, handweb, pulse, capture]

volumes:
  data:
  keys:
  passwords:
  postgres:

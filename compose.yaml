name: avito-parser

x-environment: &environment
  DATABASE_URL: postgres://avito_parser@postgres:5432/avito_parser
  # Apart from the URL, so that it needs no escaping.
  PGPASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}
  # These override values in .env that are meant for the host.
  DATA_DIR: /data
  CHROMIUM_PATH: ""
  POSTGRES_BIN: ""
  WEB_HOST: 0.0.0.0
  WEB_PORT: "8000"

x-app: &app
  build: .
  env_file:
    - path: .env
      required: false
  depends_on:
    postgres:
      condition: service_healthy
  restart: always
  stop_grace_period: 30s
  cap_drop: [ALL]
  logging: &logging
    driver: local

services:
  postgres:
    # The same major version as the image's pg_dump.
    image: postgres:17
    environment:
      POSTGRES_USER: avito_parser
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}
    # A failed statement may hold a proxy's password.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse, -c, jit=off]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=avito_parser]
      interval: 5s
      retries: 24
    volumes:
      - postgres:/var/lib/postgresql/data
    shm_size: 256mb
    restart: always
    stop_grace_period: 60s
    logging: *logging

  web:
    <<: *app
    command: [start, --workers, "0"]
    environment:
      <<: *environment
      # The health check needs a heartbeat to look at.
      TOTAL_VALIDATORS: "1"
      # With HTTPS=on. A proxy on the host arrives from the bridge's address, and the port is on loopback only.
      TRUSTED_PROXY: "*"
    ports:
      - 127.0.0.1:${WEB_PORT:-8000}:8000
    volumes:
      - web:/data

  workers:
    <<: *app
    command: [start, --no-web]
    environment:
      <<: *environment
      TOTAL_BROWSER_WORKERS: ${TOTAL_BROWSER_WORKERS:-2}
      TOTAL_VALIDATORS: ${TOTAL_VALIDATORS:-1}
    # Unnamed, so that each replica has a data folder of its own.
    volumes:
      - /data
    shm_size: 2gb
    security_opt:
      - no-new-privileges:true
      # Docker's default profiles forbid the namespaces and mounts that the browser's sandbox is made of.
      - seccomp=unconfined
      - apparmor=unconfined

volumes:
  postgres:
  web:

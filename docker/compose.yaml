# From the repository's root:
#   docker compose -f docker/compose.yaml up --build --detach
#   docker compose -f docker/compose.yaml exec holdfast holdfast invite --room lobby
# The second prints a path, to be opened on http://127.0.0.1:7440.
name: holdfast

services:
  holdfast:
    image: holdfast
    # Never look for an image of this name in a registry.
    pull_policy: build
    build:
      context: ..
      dockerfile: docker/Dockerfile
    entrypoint: [holdfast-start]
    command: [serve]
    environment:
      HOLDFAST_DATA: /data/rooms
      # Made at the first start, unless HOLDFAST_SECRET is set.
      HOLDFAST_SECRET_FILE: /data/secret
      HOLDFAST_SECRET: ${HOLDFAST_SECRET:-}
      HOLDFAST_INVITE: ${HOLDFAST_INVITE-lobby}
      HOLDFAST_ORIGINS: ${HOLDFAST_ORIGINS:-}
      HOLDFAST_TRUSTED_PROXIES: ${HOLDFAST_TRUSTED_PROXIES:-}
    volumes:
      - data:/data
    # Without TLS tokens travel in the clear, so it is published on loopback by default.
    ports:
      - "${PUBLISH_ADDRESS:-127.0.0.1}:${PUBLISH_PORT:-7440}:7440"
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:

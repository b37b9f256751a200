# From the repository's root: docker compose -f docker/compose.yaml up --build
name: holdfast

services:
  holdfast:
    image: holdfast
    # Never look for an image of this name in a registry.
    pull_policy: build
    build:
      context: ..
      dockerfile: docker/Dockerfile
    # With --open, whoever can reach the port can join, so it is published on loopback by default.
    command: [serve, --open]
    ports:
      - "${PUBLISH_ADDRESS:-127.0.0.1}:${PUBLISH_PORT:-7440}:7440"
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

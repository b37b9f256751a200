# A cluster on one machine; see docs/cluster.md. From this folder:
#   (umask 077; for name in HOLDFAST_SECRET REDIS_PASSWORD; do echo "$name=$(openssl rand -hex 32)"; done >.env)
#   docker compose up --build --detach
name: holdfast-cluster

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-node: &node
  <<: *confined
  # node1 builds it. Never look for an image of this name in a registry.
  image: holdfast
  pull_policy: never
  environment:
    HOLDFAST_REDIS: redis://:${REDIS_PASSWORD:?put it in .env, as docs/cluster.md shows}@${SUBNET:-172.29.74}.3
    HOLDFAST_SECRET: ${HOLDFAST_SECRET:?put it in .env, as docs/cluster.md shows}
    HOLDFAST_DATA: /data
    HOLDFAST_INVITE: ${HOLDFAST_INVITE-lobby}
    HOLDFAST_ORIGINS: ${HOLDFAST_ORIGINS:-}
    HOLDFAST_TRUSTED_PROXIES: ${SUBNET:-172.29.74}.2${HOLDFAST_TRUSTED_PROXIES:+,${HOLDFAST_TRUSTED_PROXIES}}
  volumes:
    - recordings:/data
  depends_on: [redis]

# Each service keeps its address, so HAProxy finds a node that is new or made anew without being told.
services:
  haproxy:
    <<: *confined
    image: haproxy:3.0
    environment:
      PROXY_BIND: :7440
      PROXY_STATS: :7441
      NODE1: ${SUBNET:-172.29.74}.11:7440
      NODE2: ${SUBNET:-172.29.74}.12:7440
      NODE3: ${SUBNET:-172.29.74}.13:7440
      NODE4: ${SUBNET:-172.29.74}.14:7440
      NODE5: ${SUBNET:-172.29.74}.15:7440
      NODE6: ${SUBNET:-172.29.74}.16:7440
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    # Without TLS tokens travel in the clear, so it is published on loopback by default.
    ports:
      - "${PUBLISH_ADDRESS:-127.0.0.1}:${PUBLISH_PORT:-7440}:7440"
      - "127.0.0.1:${STATS_PORT:-7441}:7441"
    # The image's own signal waits for every WebSocket to end.
    stop_signal: SIGTERM
    networks: { default: { ipv4_address: "${SUBNET:-172.29.74}.2" } }

  redis:
    <<: *confined
    image: redis:7.2
    user: redis
    command: [redis-server, /etc/redis.conf, --dir, /data, --requirepass, "${REDIS_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    volumes:
      - ./redis.conf:/etc/redis.conf:ro
      - redis:/data
    networks: { default: { ipv4_address: "${SUBNET:-172.29.74}.3" } }

  node1:
    <<: *node
    build:
      context: ../..
      dockerfile: docker/Dockerfile
    networks: { default: { ipv4_address: "${SUBNET:-172.29.74}.11" } }
  node2:
    <<: *node
    networks: { default: { ipv4_address: "${SUBNET:-172.29.74}.12" } }
  node3:
    <<: *node
    networks: { default: { ipv4_address: "${SUBNET:-172.29.74}.13" } }

  # These run once COMPOSE_PROFILES names them.
  node4:
    <<: *node
    profiles: [node4]
    networks: { default: { ipv4_address: "${SUBNET:-172.29.74}.14" } }
  node5:
    <<: *node
    profiles: [node5]
    networks: { default: { ipv4_address: "${SUBNET:-172.29.74}.15" } }
  node6:
    <<: *node
    profiles: [node6]
    networks: { default: { ipv4_address: "${SUBNET:-172.29.74}.16" } }

networks:
  default:
    ipam:
      config:
        # A container with no address of its own gets one from the upper half.
        - { subnet: "${SUBNET:-172.29.74}.0/24", ip_range: "${SUBNET:-172.29.74}.128/25", gateway: "${SUBNET:-172.29.74}.1" }

volumes:
  recordings:
  redis:

# Build from the repository's root: docker build -f docker/Dockerfile -t holdfast .

# Any Debian 12 or 13 image will do.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
# Packages come before the sources, so that an edit does not install them again.
COPY .ci/setup.sh .ci/
RUN .ci/setup.sh build
COPY package.json package-lock.json ./
# The optional secret `ca` is a certificate for npm to trust, behind a proxy that inspects TLS.
RUN --mount=type=secret,id=ca \
    if [ -s /run/secrets/ca ]; then export NODE_EXTRA_CA_CERTS=/run/secrets/ca; fi \
    && npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY . .
RUN make --assume-old=node_modules/.package-lock.json programs \
    && mkdir /out \
    && install --strip build/holdfast build/holdfast-load /out/ \
    && docker/runtime-packages.sh /out/* >/runtime-packages

FROM ${BASE}
LABEL org.opencontainers.image.title="Holdfast" \
      org.opencontainers.image.description="A networked collision server for multi-user VR" \
      org.opencontainers.image.licenses="MIT"
COPY --from=build /runtime-packages /usr/local/share/doc/holdfast/runtime-packages
# A minimal Debian 13 has no useradd until it has passwd. Node.js converts IFC, STEP and the like.
RUN apt-get -q update \
    && DEBIAN_FRONTEND=noninteractive xargs -a /usr/local/share/doc/holdfast/runtime-packages \
        apt-get -q install --yes --no-install-recommends passwd nodejs \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 holdfast \
    && useradd --uid 10001 --gid holdfast --no-create-home --home-dir /nonexistent \
        --shell /usr/sbin/nologin holdfast \
    && install --directory --owner holdfast --group holdfast --mode 700 /data
COPY LICENSE /usr/local/share/doc/holdfast/
COPY --from=build /out/ /usr/local/bin/
COPY docker/healthcheck.sh /usr/local/bin/holdfast-healthcheck
COPY docker/start.sh /usr/local/bin/holdfast-start

# By number, so that an orchestrator can tell that it is not root.
USER 10001:10001
# A published port cannot reach a container's loopback. The server refuses this address until
# whoever runs the image gives it a secret, or --open.
ENV HOLDFAST_HOST=0.0.0.0 HOLDFAST_PORT=7440
EXPOSE 7440
HEALTHCHECK --interval=10s --timeout=3s --start-period=60s CMD ["holdfast-healthcheck"]
ENTRYPOINT ["holdfast"]
CMD ["serve"]

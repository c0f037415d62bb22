# One image for every role. From the repository's root:
#
#   docker build -f deploy/Dockerfile -t remuda:0.1.0 --build-arg EXTRA_PACKAGES="golang default-jdk-headless" .

FROM node:24-bookworm-slim AS node

FROM rust:1.95-bookworm AS build
COPY --from=node /usr/local/bin/ /usr/local/bin/
COPY --from=node /usr/local/lib/node_modules/ /usr/local/lib/node_modules/
WORKDIR /src
COPY web/package.json web/package-lock.json web/.npmrc web/
RUN npm --prefix web ci --no-audit --no-fund
COPY . .
RUN npm --prefix web run build
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/src/target \
    cargo build --release --locked --bin remuda && install -s target/release/remuda /remuda

FROM node
# Agents' commands see everything under /usr, read-only. The first line is what Remuda itself needs.
ARG EXTRA_PACKAGES=""
RUN apt-get update && apt-get install -y --no-install-recommends \
        bubblewrap ca-certificates git tini \
        build-essential curl file jq less patch pkg-config procps python3 python3-pip python3-venv ripgrep \
        unzip wget xz-utils zip \
        $EXTRA_PACKAGES \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 remuda \
    && useradd --uid 10001 --gid 10001 --home-dir /var/lib/remuda --shell /usr/sbin/nologin remuda \
    && install -d -o remuda -g remuda -m 0700 /var/lib/remuda /var/lib/remuda/host /var/lib/remuda/blobs
COPY --from=build /remuda /usr/local/bin/remuda
USER 10001:10001
WORKDIR /var/lib/remuda
EXPOSE 7420 7421 7430 7431
# A killed sandbox leaves orphans, which the first process has to reap.
ENTRYPOINT ["tini", "--", "remuda"]
CMD ["--help"]

# Build it from the repository's root: docker build -f deploy/Dockerfile -t alidade .
FROM golang:1.26-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends pkg-config libgdal-dev libgeos-dev libproj-dev libhdf5-dev
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -o /alidade ./cmd/alidade

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl fonts-noto-cjk libgdal32 libgeos-c1v5 libproj25 mdbtools \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --create-home alidade \
 && install -d -o alidade -g alidade /data /config
COPY --from=build /alidade /usr/local/bin/alidade
USER 10001
WORKDIR /data
ENV ALIDADE_SETTINGS=/config/settings.toml
VOLUME ["/data", "/config"]
EXPOSE 8765
HEALTHCHECK CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8765/health"]
ENTRYPOINT ["alidade"]
CMD ["serve", "--listen", "0.0.0.0:8765", "--log"]

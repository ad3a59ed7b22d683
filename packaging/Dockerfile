# From the top of the checkout: docker build -f packaging/Dockerfile -t baton .
FROM debian:12-slim AS build
COPY . /src
RUN /src/scripts/package

# The arbiter in compose.yaml.
FROM debian:12-slim AS etcd
RUN apt-get update && apt-get install -y --no-install-recommends etcd-server && rm -rf /var/lib/apt/lists/*
USER etcd
VOLUME /var/lib/etcd
ENTRYPOINT ["etcd"]

FROM debian:12-slim AS baton
COPY --from=build /src/build/baton_*.deb /tmp/
RUN apt-get update && apt-get install -y --no-install-recommends /tmp/baton_*.deb \
  && rm -rf /var/lib/apt/lists/* /tmp/baton_*.deb \
  && install -d -o baton -g baton -m 700 /var/lib/baton
USER baton
ENV BATON_DATA=/var/lib/baton
VOLUME /var/lib/baton
EXPOSE 7411
ENTRYPOINT ["batond"]

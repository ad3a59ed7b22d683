# A failover pair with etcd, to try on one machine. It has no keys, so its ports are published on loopback only.
name: baton

x-broker: &broker
  build: { context: .., dockerfile: packaging/Dockerfile, target: baton }
  restart: unless-stopped
  depends_on: [etcd]
  environment:
    BATON_PEER: broker-a,broker-b
    BATON_ARBITER: etcd://etcd:2379/main
    BATON_INSECURE: "true"

services:
  etcd:
    build: { context: .., dockerfile: packaging/Dockerfile, target: etcd }
    restart: unless-stopped
    command:
      - --data-dir=/var/lib/etcd/baton
      - --listen-client-urls=http://0.0.0.0:2379
      - --advertise-client-urls=http://etcd:2379
    volumes: ["etcd:/var/lib/etcd"]

  broker-a:
    <<: *broker
    command: [--listen, broker-a]
    ports: ["127.0.0.1:7411:7411"]
    volumes: ["broker-a:/var/lib/baton"]

  broker-b:
    <<: *broker
    command: [--listen, broker-b]
    ports: ["127.0.0.1:7421:7411"]
    volumes: ["broker-b:/var/lib/baton"]

volumes:
  etcd:
  broker-a:
  broker-b:

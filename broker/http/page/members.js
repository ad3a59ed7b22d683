// How the viewer can reach the members of the group.
import { element, link, remark } from "./dom.js";

function split(address) {
  const [, host, port] = address.match(/^(?!ipc:)(.*):(\d+)$/) ?? [];
  return host && { host, port: Number(port) };
}

const isWildcard = (host) => ["0.0.0.0", "[::]", "*"].includes(host);
const isLoopback = (host) => /^(127\.[\d.]+|localhost|\[::1\])$/.test(host);

// What a command needs to know.
export function groupOf({ address, peers, has_keys }) {
  const own = split(address);
  const self = own && isWildcard(own.host) ? `${location.hostname}:${own.port}` : address;
  return { brokers: [self, ...peers.map((peer) => peer.address)], hasKeys: has_keys };
}

// Release 0.1 does not say where its dashboard is, so it is taken to be as far from its port as this one is.
function siteOf(peer, vitals) {
  if (peer.http) return split(peer.http);
  const [theirs, ours, site] = [peer.address, vitals.address, vitals.http].map(split);
  return theirs && ours && { host: site.host, port: theirs.port + site.port - ours.port };
}

// This same page at another member, or nothing if it is not known where that is.
export function dashboardOf(peer, vitals) {
  const site = siteOf(peer, vitals);
  if (!site) return null;
  const machine = split(peer.address)?.host ?? "localhost";
  const needsTunnel = isLoopback(site.host) && !isLoopback(machine);
  const anywhere = isLoopback(machine) ? location.hostname : machine;
  const host = isWildcard(site.host) || isLoopback(site.host) ? anywhere : site.host;
  const page = location.pathname.endsWith("/lock") ? "lock" : "";
  return {
    url: `http://${host}:${site.port}/${page}${location.hash}`,
    needsTunnel,
    machine,
    port: site.port,
  };
}

// What a member that is not primary shows in place of locks.
export function wayToPrimary(vitals) {
  const primary = vitals?.peers.find((peer) => peer.role === "primary");
  if (!primary)
    return ["This broker is not primary, so it shows no locks.", vitals && " It hears no primary."];
  const dashboard = dashboardOf(primary, vitals);
  const words = `the dashboard of the primary, ${primary.address}`;
  return [
    "This broker is a standby. The locks are on ",
    dashboard ? link(dashboard.url, "way", words) : words,
    ".",
    dashboard?.needsTunnel &&
      remark(
        "quiet",
        "If that is served only on its own loopback, forward a port to it: ",
        element("code", "", `ssh -L 8080:127.0.0.1:${dashboard.port} ${dashboard.machine}`),
      ),
  ];
}

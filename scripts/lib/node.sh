# shellcheck shell=bash
# Node and its tools, for scripts that have sourced setup.sh.

# Many machines have a newer Node than Debian's, which must not be replaced.
install_node() {
  command -v node >/dev/null && command -v npm >/dev/null && return
  install_packages node
}

install_node_tools() {
  install_node
  [[ client/node/node_modules/.package-lock.json -nt client/node/package-lock.json ]] && return
  (cd client/node && npm ci --no-audit --no-fund --ignore-scripts --include=dev >&2)
}

node_headers() {
  local folder
  folder=$(node --print 'require("node:path").resolve(process.execPath, "../../include/node")')
  [[ -f $folder/node_api.h ]] || die "$folder has no node_api.h: install Node's headers, which Debian has in libnode-dev"
  echo "$folder"
}

# install_npm_package FOLDER: packs the client, and installs it in the project there, with no download.
install_npm_package() {
  (cd client/node && npm pack --silent --pack-destination "$1" >/dev/null)
  (cd "$1" && npm install --offline --no-audit --no-fund --no-save --silent ./baton-client-*.tgz)
}

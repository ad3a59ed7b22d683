# shellcheck shell=bash disable=SC2154 # scripts/test-install sets the variables.
# Contended locks, taken by the installed programs and by programs that link the library.

is_awaited() { baton list --json "$1" | jq -e '.[0].waiters | length > 0'; }

# expect_turn WHO COMMAND...: the command must queue for orders/42 behind a holder, and then print its token.
expect_turn() {
  local who=$1 handle token
  shift
  rm -f taker.log
  handle=$(baton acquire orders/42 --ttl 1m)
  start taker "$@"
  await "$who to join the queue" is_awaited orders/42
  [[ ! -s taker.log ]] || fail "$who did not wait"
  baton release "$handle"
  finish taker
  token=$(sed -n 's/^writing with token //p' taker.log)
  expect "$who waited its turn, and got a greater token" "$((token > ${handle%%-*}))" 1
}

expect_library() {
  expect "it loads $2" "$(realpath "$(ldd "$1" | awk '$1 == "libbaton.so.0" { print $3 }')")" "$(realpath "$2")"
}

# shellcheck disable=SC2016 # For the inner shells.
act_programs() {
  local worker
  act "The programs"
  expect_turn "baton run" baton run orders/42 -c 'echo "writing with token $BATON_TOKEN"'
  echo 0 >count
  for worker in {1..4}; do
    start "worker-$worker" bash -ec 'for _ in {1..10}; do baton run count -c "$0"; done' \
      'echo $(($(cat count) + 1)) >count'
  done
  for worker in {1..4}; do finish "worker-$worker"; done
  expect "four workers lost none of 40 updates" "$(<count)" 40
}

act_installed_library() {
  local handle flags
  act "The installed library"
  expect "it exports the public API, and nothing else" \
    "$(nm --dynamic --defined-only --demangle --without-symbol-versions --format=just-symbols /usr/lib/libbaton.so |
      sed 's/(.*//; s/\[abi:cxx11\]//' | LC_ALL=C sort -u | diff "$checkout/tests/install/exports.txt" -)" ""
  # shellcheck disable=SC2016 # The backticks are Markdown.
  expect "the CMake in the manual is what is tested here" \
    "$(sed -n '/^```cmake/,/^```$/{/^```/!p}' "$checkout/docs/install.md" |
      grep -vxF -f <(cat "$checkout"/tests/install/*/CMakeLists.txt))" ""

  cp -r "$checkout/tests/install/found" .
  cp "$checkout/client/examples/take_turns.cpp" found
  # With /bin first in the PATH, CMake finds the package through the link /lib.
  { PATH=/bin:$PATH cmake -S found -B found/build -G Ninja && cmake --build found/build; } >found.log 2>&1 ||
    fail "the find_package consumer did not build"
  handle=$(baton acquire index --ttl 1m)
  expect_turn "a find_package consumer" found/build/app "$BATON_BROKER"
  expect "it caught the library's exception" "$(tail -n 1 taker.log)" "the index is busy"
  expect_library found/build/app /usr/lib/libbaton.so
  baton release "$handle"

  cmake --install "$checkout/build" --prefix "$PWD/first" >install.log
  mv first moved
  read -ra flags < <(PKG_CONFIG_PATH=$(echo "$PWD"/moved/lib*/pkgconfig) pkg-config --cflags --libs baton)
  expect "pkg-config follows a moved installation" "$(realpath "${flags[0]#-I}")" "$(realpath moved/include)"
  c++ -std=c++20 found/take_turns.cpp "${flags[@]}" "-Wl,-rpath,${flags[1]#-L}" -o configured
  expect_turn "a pkg-config consumer" ./configured "$BATON_BROKER"
  expect_library configured moved/lib*/libbaton.so
}

act_fetched_library() {
  act "FetchContent"
  wait "${pid_of[fetched-build]}" || fail "the FetchContent consumer did not build"
  unset 'pid_of[fetched-build]'
  expect_turn "a FetchContent consumer" fetched/build/app "$BATON_BROKER"
  expect "only the client was built" \
    "$(find fetched/build/_deps/baton-build -type f \( -name '*.a' -o -executable \) -printf '%f\n' |
      LC_ALL=C sort | xargs)" \
    "libbaton_base.a libbaton_client_core.a libbaton_client_static.a libbaton_net.a libbaton_system.a libbaton_wire.a"
  expect "the parent got no flag but the standard" \
    "$(ninja -C fetched/build -t commands CMakeFiles/app.dir/take_turns.cpp.o | grep -oP ' \K-[DWfOgs]\S*' | xargs)" \
    "-std=gnu++20"
  cmake --install fetched/build --prefix "$PWD/parent" >install.log
  expect "the parent installs nothing of Baton's" "$(find . -path './parent/*')" ""
}

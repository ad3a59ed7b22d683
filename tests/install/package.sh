# shellcheck shell=bash disable=SC2154 # scripts/test-install sets the variables.
# The package itself, its man pages and its completion.

act_package() {
  local libraries owners owner depends
  act "The package"
  depends=" $(dpkg-query --show --showformat='${Depends}' baton | tr , ' ') "
  mapfile -t libraries < <(objdump -p /usr/bin/baton{,d} /usr/lib/libbaton.so |
    awk -v "folder=*/$(c++ -print-multiarch)/" '$1 == "NEEDED" { print folder $2 }' | sort -u)
  owners=$(dpkg-query --search "${libraries[@]}" | cut -d : -f 1)
  for owner in $owners; do
    # It may go by a longer name that its package provides, as libspdlog1.10-fmt9 does.
    [[ $depends == *" $owner"[\ -]* ]] || fail "it loads a library of $owner, but does not depend on it"
  done
  say "ok: it depends on every library that it loads"
  expect "only root can change its files" \
    "$(dpkg-deb --contents "$package" | grep -vE '^(l.{9}|.{5}-..-.) root/root ')" ""
}

# completions WORD...: what the Tab key offers for the last word.
completions() {
  bash -c 'source /usr/share/bash-completion/bash_completion && __load_completion "$1"
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE=$* COMP_POINT=${#COMP_LINE}
    _baton "$1" 2>/dev/null
    printf "%s\n" "${COMPREPLY[@]}"' bash "$@" | sort
}

act_manuals() {
  local page command option offered words
  act "Man pages and completion"
  for page in /usr/share/man/man[18]/baton*.gz; do
    zcat "$page" | groff -man -ww -Tascii -P-cbou >"$(basename "${page%.?.gz}").txt" 2>>groff.log
  done
  expect "every page renders without a warning" "$(<groff.log)" ""
  for command in baton "baton run" "baton flock" "baton promote" "baton relay" "baton gateway" batond "batond witness"; do
    read -ra words <<<"$command"
    offered=$(completions "${words[@]}" --)
    for option in $("${words[@]}" --help | grep -oP '^  (-.,)?\K--[a-z-]+'); do
      grep -qE -e "^ +(-., ?)?$option( |$)" "${command/ /-}.txt" || fail "the man page lacks $command $option"
      grep -qxe "$option" <<<"$offered" || fail "completion lacks $command $option"
    done
  done
  say "ok: both have the options that --help has"
  expect "subcommands complete" "$(completions baton --label run re | xargs)" "reconfigure relay release renew resume revoke"
  expect "a witness is offered only its own options" "$(completions batond witness --max)" --max-log-rate
  expect "flock is offered only its own options" "$(completions baton flock --b)" ""
  expect "flock's file completes" "$(completions baton flock -w 5 groff.)" groff.log
  expect "files complete" "$(completions batond --config groff.)" groff.log
}

act_removal() {
  act "Removal"
  as_root dpkg --remove baton >dpkg.log
  expect "the programs go, and the configs stay" "$(compgen -G '/usr/bin/baton*'; ls /etc/baton)" \
    $'batond.toml\ngateway.toml\nrelay.toml\nwitness.toml'
}

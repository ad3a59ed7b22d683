# shellcheck shell=bash
# Completion for baton and batond. It reads the program's --help, so it knows every option.

# Prints each option that the command's help lists, and after it the kind of its value, if it takes one.
_baton_options() {
  "$@" --help 2>/dev/null | sed -En '
    s/^  (-[[:alpha:]]), *(--[a-z-]+)( [A-Z]+)?.*/\1\3\n\2\3/p
    s/^ {2,10}(--[a-z-]+)( [A-Z]+\b)?.*/\1\2/p'
}

_baton() {
  # shellcheck disable=SC2034 # _init_completion sets the first four.
  local cur prev words cword index subcommands=witness subcommand='' options kind
  _init_completion -n : || return
  local program=${1/#\~/$HOME}
  if [[ $program != *batond ]]; then
    subcommands=$("$program" --help 2>/dev/null | sed -En '/^subcommands:/I,/^$/s/^  ([a-z]+).*/\1/p')
  fi

  options=$(_baton_options "$program")
  for ((index = 1; index < COMP_CWORD; index++)); do
    if [[ ${COMP_WORDS[index]} == -- ]]; then
      if [[ $subcommand == run ]]; then _command_offset $((index + 1)); fi
      return
    elif [[ $subcommand == flock ]]; then
      # The first word that is neither an option nor its value is the file, and the command follows it.
      if [[ ${COMP_WORDS[index]} != -* ]] && ! grep -qFe "${COMP_WORDS[index - 1]} " <<<"$options"; then
        _command_offset $((index + 1))
        return
      fi
    elif [[ ! $subcommand ]] && grep -qxFe "${COMP_WORDS[index]}" <<<"$subcommands" &&
      ! grep -qFe "${COMP_WORDS[index - 1]} " <<<"$options"; then
      subcommand=${COMP_WORDS[index]}
      # baton's own options may follow any subcommand but flock and the services. Those of batond may not.
      if [[ $program == *batond || $subcommand == flock || $subcommand == relay || $subcommand == gateway ]]; then options=''; fi
      options+=$'\n'$(_baton_options "$program" "$subcommand")
    fi
  done

  kind=$(awk -v "option=$prev" '$1 == option { print $2; exit }' <<<"$options")
  case $kind:$cur in
    DIR:*) _filedir -d ;;
    FILE:* | KEY:*) _filedir ;;
    :-*) mapfile -t COMPREPLY < <(compgen -W "$(cut -d ' ' -f 1 <<<"$options" | sort -u)" -- "$cur") ;;
    :*)
      case $subcommand in
        '') mapfile -t COMPREPLY < <(compgen -W "$subcommands" -- "$cur") ;;
        flock) _filedir ;;
      esac
      ;;
  esac
}

complete -F _baton baton batond

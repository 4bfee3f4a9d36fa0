# shellcheck shell=bash disable=SC2207
# Completion for podinit, on top of the bash-completion package. The options come from --help.

# _podinit_values KIND: completes a value of the kind that --help names.
_podinit_values() {
  case $1 in
    MODE) COMPREPLY=($(compgen -W 'group group-all child auto' -- "$cur")) ;;
    WHEN) COMPREPLY=($(compgen -W 'before failure exit' -- "$cur")) ;;
    FORMAT) COMPREPLY=($(compgen -W 'text json' -- "$cur")) ;;
    SIGNAL) _signals ;;
    USER*) COMPREPLY=($(compgen -u -- "$cur")) ;;
    PATH | FILE) _filedir ;;
  esac
}

# _podinit_command INDEX: completes the command line that starts at that one of $words.
_podinit_command() {
  local index=0 typed="" before
  # COMP_WORDS is split at = and : too, so the same place has another index there.
  printf -v before %s "${words[@]:0:$1}"
  while ((${#typed} < ${#before} && index < COMP_CWORD)); do typed+=${COMP_WORDS[index++]}; done
  _command_offset "$index"
}

_podinit_ctl() {
  if ((cword == 2)); then
    COMPREPLY=($(compgen -W 'why status shell hold run retry continue exit ready live' -- "$cur"))
  elif [[ $prev == status || $prev == why ]]; then
    COMPREPLY=($(compgen -W --json -- "$cur"))
  elif ((cword > 3)) && [[ ${words[3]} == -- ]]; then
    _podinit_command 4
  fi
}

_podinit() {
  local cur prev words cword line index kind=""
  local -A kinds=()
  _init_completion -n =: || return
  [[ $cword -gt 1 && ${words[1]} == ctl ]] && { _podinit_ctl; return; }

  local pattern='^ +(-[[:alpha:]])?,? *(--[a-z-]+)?( ([A-Z][A-Z:]+))?'
  while IFS= read -r line; do
    [[ $line =~ $pattern ]] || continue
    for index in 1 2; do
      [[ -z ${BASH_REMATCH[index]} ]] || kinds[${BASH_REMATCH[index]}]=${BASH_REMATCH[4]}
    done
  done < <("$1" --help 2>/dev/null)

  for ((index = 1; index < cword; index++)); do
    case $kind:${words[index]} in
      :--) _podinit_command $((index + 1)); return ;;
      :-*) kind=${kinds[${words[index]}]-} ;;
      :*) _podinit_command "$index"; return ;;
      *) kind="" ;;
    esac
  done

  case $kind:$cur in
    :--*=*) kind=${kinds[${cur%%=*}]-} cur=${cur#*=}; _podinit_values "$kind" ;;
    :-*) COMPREPLY=($(compgen -W "${!kinds[*]}" -- "$cur")) ;;
    :*)
      _podinit_command "$cword"
      [[ $prev != "$1" || ctl != "$2"* ]] || COMPREPLY+=(ctl)
      ;;
    *) _podinit_values "$kind" ;;
  esac
}

complete -F _podinit podinit

/**
 * The scripts know no command and no flag. Each passes the words so far to a hidden command, which answers as kubectl
 * expects of a plugin: a line of "value, tab, description" for each candidate, and then :0 to offer files or :4 not to.
 */
export const COMPLETE = '__complete';

const bash = `_freshet() {
  local words value typed
  # Bash splits COMP_WORDS at = and : too, and replaces only what follows them.
  read -ra words <<< "\${COMP_LINE:0:COMP_POINT}"
  [[ \${COMP_LINE:COMP_POINT-1:1} == ' ' ]] && words+=('')
  typed=\${words[\${#words[@]}-1]#-*=}
  COMPREPLY=()
  while IFS=$'\\t' read -r value _; do
    case $value in
      :0) ;;
      :4) compopt +o default 2> /dev/null ;;
      *) COMPREPLY+=("$(printf %q "\${value#"\${typed%"\${typed##*:}"}"}")") ;;
    esac
  done < <(freshet ${COMPLETE} -- "\${words[@]:1}" 2> /dev/null)
}
complete -o default -F _freshet freshet kubectl-freshet
`;

const zsh = `#compdef freshet kubectl-freshet
_freshet() {
  local -a lines
  lines=("\${(@f)$(freshet ${COMPLETE} -- "\${(@Q)words[2,CURRENT]}" 2> /dev/null)}")
  compset -P 1 '-*='
  if [[ $lines[-1] == :0 ]]; then
    _files
  else
    lines=("\${(@)\${(@)lines[1,-2]//:/\\\\:}/$'\\t'/:}")
    _describe freshet lines
  fi
}
if [[ $funcstack[1] == _freshet ]]; then _freshet; else compdef _freshet freshet kubectl-freshet; fi
`;

const fish = `function __freshet_complete
    set -l typed (commandline -ct)
    set -l flag (string match -r -- '^-[^=]*=' "$typed")
    set -l lines (freshet ${COMPLETE} -- (commandline -opc)[2..] "$typed" 2> /dev/null)
    if test "$lines[-1]" = :0
        __fish_complete_path (string replace -r -- '^-[^=]*=' '' "$typed")
    else
        string match -rv -- '^:4$' $lines
    end | string replace -r -- '^' "$flag"
end
complete -c freshet -c kubectl-freshet -f -a '(__freshet_complete)'
`;

export const SCRIPTS = { bash, zsh, fish };

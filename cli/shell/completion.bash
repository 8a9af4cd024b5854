# shellcheck shell=bash
# Completion for ranksim. The words come from the program's own help; with none, the shell offers files.

# usage: _ranksim_words COMMAND ARGUMENT PREVIOUS CURRENT
_ranksim_words() {
    local help
    if [ -z "$1" ] || [ "$1" = help ]; then
        ranksim --help | sed -n '/^Commands:/,/^$/s/^  \([^ ]*\).*/\1/p'
        echo --help --version
        return
    fi
    if [ "$1 $2" = 'platform import' ]; then help=$(ranksim platform import --help); else help=$(ranksim "$1" --help); fi
    help=$(printf '%s\n' "$help" | sed -n 's/^  \(-.*\)/ \1 /p')
    case "$4:$1:$3" in
    -*) printf '%s\n' "$help" --help | tr ', ' '\n' | grep '^-' ;;
    *:--platform | *:--base | *:platform:show | *:platform:check | *:platform:dump | *:platform:export)
        ranksim platform list | cut -d " " -f 1 ;;
    *:--algorithm) ranksim explain "${2:-allreduce}" --json - | sed -n 's/^ *"name": "\(.*\)",$/\1/p' ;;
    *:predict:predict | *:explain:explain | *:sweep:predict)
        echo sendrecv barrier bcast scatter gather allgather alltoall reduce allreduce reduce-scatter scan exscan ;;
    *:platform:platform) echo list show check dump schema import export ;;
    *:sweep:sweep) echo predict run replay ;;
    *:lab:lab) echo check && ranksim lab | sed -n 's/^[0-9]* \+\([^ ]*\).*/\1/p' ;;
    *:-*) printf '%s\n' "$help" | grep -e " $3[, ]" | sed -n 's/.* \([a-z-]*|[a-z|-]*\) $/\1/p' | tr '|' ' ' ;;
    esac
}

_ranksim_complete() {
    local word found=() current=${COMP_WORDS[COMP_CWORD]} command='' argument=''
    ((COMP_CWORD < 2)) || command=${COMP_WORDS[1]}
    ((COMP_CWORD < 3)) || [[ ${COMP_WORDS[2]} == -* ]] || argument=${COMP_WORDS[2]}
    for word in $(_ranksim_words "$command" "$argument" "${COMP_WORDS[COMP_CWORD - 1]}" "$current" 2>/dev/null); do
        [[ $word != "$current"* ]] || found+=("$word")
    done
    COMPREPLY=("${found[@]}")
}

complete -o default -F _ranksim_complete ranksim

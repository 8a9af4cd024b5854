#compdef ranksim
# Completion for ranksim, by way of that for bash, which is installed under the same prefix.
autoload -U +X bashcompinit && bashcompinit
source "${functions_source[_ranksim]:h:h:h}/bash-completion/completions/ranksim"
_bash_complete -o default -F _ranksim_complete

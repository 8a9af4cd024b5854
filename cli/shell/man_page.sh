#!/bin/sh
# usage: man_page.sh RANKSIM OUTPUT
# Makes the man page from the program's own help, so that the two cannot drift apart.
set -eu
ranksim=$1

# Paragraphs are filled, unless a line is indented; an option is a line with a dash, and then its meaning.
as_roff() {
    # shellcheck disable=SC2016 # the backticks are the help's
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e 's/`\([^`]*\)`/\\fI\1\\fP/g' -e "s/'/\\\\(aq/g" | awk '
        function keep_lines(wanted) { if (wanted != kept) print wanted ? ".nf" : ".fi"; kept = wanted }
        /^Options:$/ { in_options = 1; keep_lines(0); next }
        in_options { is_name = /^  \\-/; sub(/^ +/, ""); print is_name ? ".TP\n\\fB" $0 "\\fP" : "\\&" $0; next }
        /^$/ { print ".PP"; next }
        { keep_lines(/^( |usage:)/); print "\\&" $0 }
        END { keep_lines(0) }'
}

{
    printf '.TH RANKSIM 1 "" "%s"\n.nh\n.ad l\n' "$("$ranksim" --version)"
    printf '.SH NAME\nranksim \\- a deterministic cluster simulator\n.SH DESCRIPTION\n'
    "$ranksim" --help | as_roff
    echo .SH COMMANDS
    for command in $("$ranksim" --help | sed -n '/^Commands:/,/^$/s/^  \([^ ]*\).*/\1/p' | grep -vx -e c++ -e fc); do
        echo ".SS $command"
        "$ranksim" "$command" --help | as_roff
        [ "$command" != platform ] || { echo '.SS platform import' && "$ranksim" platform import --help | as_roff; }
    done
    printf '.SH SEE ALSO\nThe manual begins at share/doc/ranksim/README.md, under the same prefix as this page.\n'
} >"$2.part"
mv "$2.part" "$2"

# shellcheck shell=bash
# The Dockerfile's commands, without Docker.
# shellcheck source=tests/release/common.sh
source /checkout/tests/release/common.sh

cp -r /checkout /src
mapfile -t commands < <(sed -n 's/^RUN //p' /checkout/Dockerfile)
for command in "${commands[@]}"; do sh -c "$command"; done
try_out /usr/local

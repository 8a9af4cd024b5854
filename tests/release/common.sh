# shellcheck shell=bash
# For the checks of scripts/check-release. Each starts as root, with the repository at /ranksim.git.
set -euxo pipefail
export DEBIAN_FRONTEND=noninteractive
apt-get update -qq

install_packages() {
    apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

add_user() {
    useradd --create-home --shell /bin/bash student
    chown -R student /ranksim.git
}

# The commands come on stdin.
as_user() {
    runuser --login student --command "bash -euxo pipefail -c $(printf %q "$(cat)")"
}

# usage: try_out PREFIX
try_out() {
    as_user <<END
PATH="$1/bin:\$PATH"
mkdir "my work" && cd "my work"
ranksim --version
ranksim predict allreduce --platform dgx-h100 --nodes 128 --size 1GiB | grep nvls-tree
ranksim cc -O2 -o pi "$1/share/ranksim/examples/pi.c"
ranksim run -np 16 --nodes 4 ./pi 2>&1 | grep 'with counted compute'
ranksim lab latency
END
}

# shellcheck shell=bash
# The Debian package brings all that it needs, and leaves nothing when it is removed.
# shellcheck source=tests/release/common.sh
source /checkout/tests/release/common.sh

install_packages /shared/ranksim_*.deb
add_user
try_out /usr
apt-get purge -qq -y ranksim
test -z "$(find /usr -name '*ranksim*')"

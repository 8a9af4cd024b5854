# shellcheck shell=bash
# The README's two commands, by an ordinary user who may use sudo. Then the packages are made.
# shellcheck source=tests/release/common.sh
source /checkout/tests/release/common.sh

install_packages git sudo
add_user
echo 'student ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/student
as_user <<'END'
git clone --quiet file:///ranksim.git ranksim && cd ranksim
./scripts/demo
./scripts/test
./scripts/package
END
cp /home/student/ranksim/build/packages/* /shared

# shellcheck shell=bash
# The tarball, where there is a compiler but none of our libraries.
# shellcheck source=tests/release/common.sh
source /checkout/tests/release/common.sh

install_packages gcc libc6-dev
test -z "$(find /usr/lib -name 'libglib*' -o -name 'libcjson*')"
add_user
as_user <<<'tar -xf /shared/ranksim-*.tar.gz && mv ranksim-* "my tools"'
try_out '/home/student/my tools'

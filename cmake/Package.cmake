# `cpack` makes a Debian package. scripts/package runs that, and makes the tarball.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The ranksim project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "deterministic cluster simulator for MPI, OpenSHMEM, NCCL and NVSHMEM")
set(CPACK_PACKAGE_DESCRIPTION "It predicts what collectives cost on a machine that is described in JSON,
runs unmodified programs on that machine with real data, and replays traces.")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc, libc6-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, gfortran")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)

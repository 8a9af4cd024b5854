cmake_minimum_required(VERSION 3.18)
project(ranksim VERSION 0.1.0 LANGUAGES C)

option(RANKSIM_WERROR "Treat warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Fused multiply-adds round differently, and results must not depend on the processor.
add_compile_options(-Wall -Wextra -ffp-contract=off $<$<BOOL:${RANKSIM_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE RS_VERSION="${PROJECT_VERSION}")
include_directories("${PROJECT_SOURCE_DIR}")

find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB IMPORTED_TARGET glib-2.0>=2.68)
pkg_check_modules(CJSON IMPORTED_TARGET libcjson)
if(NOT GLIB_FOUND OR NOT CJSON_FOUND)
  message(FATAL_ERROR "ranksim needs GLib 2.68 or later and cJSON: install libglib2.0-dev and libcjson-dev")
endif()

# A folder is a library of all its sources, linked to the folders that it may use.
function(add_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 folder "" "" "SOURCES;USES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder_SOURCES})
  add_library(rs_${name} STATIC ${sources})
  target_link_libraries(rs_${name} PUBLIC ${folder_USES})
endfunction()

add_folder(sim SOURCES sim/*.c USES PkgConfig::GLIB m)
add_folder(platforms SOURCES platforms/*.c USES PkgConfig::GLIB PkgConfig::CJSON m)
add_folder(models SOURCES models/*.c USES rs_sim rs_platforms)
add_folder(api SOURCES api/host/*.c api/toolchain/*.c api/counting/*.c api/translator/*.c USES rs_sim)
add_folder(scenario SOURCES scenario/*.c USES rs_models rs_api)
add_folder(report SOURCES report/*.c USES rs_sim rs_platforms)
target_sources(rs_api PRIVATE api/channel/reduction.c api/channel/signal.c)

include(cmake/Embed.cmake)
file(GLOB presets CONFIGURE_DEPENDS platforms/presets/*.json)
embed_files("${PROJECT_BINARY_DIR}/generated/presets.c" rs_preset_files ${presets})
embed_files("${PROJECT_BINARY_DIR}/generated/schema.c" rs_schema_files "${PROJECT_SOURCE_DIR}/platforms/platform.schema.json")
target_sources(rs_platforms PRIVATE "${PROJECT_BINARY_DIR}/generated/presets.c" "${PROJECT_BINARY_DIR}/generated/schema.c")

# The build tree has the shape of an installation, so the program finds its parts the same way in both.
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(ranksim ${cli_sources})
target_link_libraries(ranksim PRIVATE rs_scenario rs_report)
set_target_properties(ranksim PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# lib/ranksim has the shape of an MPI installation. The program acts by the name that it is started under.
function(add_link name target)
  get_filename_component(folder "lib/ranksim/${name}" DIRECTORY)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}")
  file(CREATE_LINK "${target}" "${PROJECT_BINARY_DIR}/lib/ranksim/${name}" SYMBOLIC)
  install(FILES "${PROJECT_BINARY_DIR}/lib/ranksim/${name}" DESTINATION "${folder}")
endfunction()

foreach(name bin/mpicc bin/mpicxx bin/mpic++ bin/mpifort bin/mpif90 bin/mpif77 bin/mpirun bin/mpiexec
    bin/oshcc bin/oshcxx bin/oshc++ bin/oshrun bin/nvshmrun bin/nvcc counting/as)
  add_link(${name} ../../../bin/ranksim)
endforeach()
add_link(include ../../include/ranksim/mpich)
add_link(lib mpich)
add_subdirectory(api)

install(TARGETS ranksim DESTINATION bin)
install(FILES platforms/platform.schema.json DESTINATION share/ranksim)
install(DIRECTORY examples DESTINATION share/ranksim)
install(DIRECTORY docs/ DESTINATION share/doc/ranksim)

option(BUILD_TESTING "Build the tests, if CMocka is installed" ON)
pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(BUILD_TESTING AND CMOCKA_FOUND)
  enable_testing()
  add_subdirectory(tests)
elseif(BUILD_TESTING)
  message(STATUS "The tests are left out; libcmocka-dev brings them")
endif()

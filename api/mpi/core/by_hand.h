/* For the calls that calls.txt marks with +, whose bindings are not generated. */
#pragma once

#include "api/mpi/library.h"

/* Defines PNAME, and NAME as a weak alias that a profiler can replace. */
#define RS_BY_HAND(result, name, ...)                                                                                  \
    result name(__VA_ARGS__) __attribute__((weak, alias("P" #name)));                                                  \
    result P##name(__VA_ARGS__)

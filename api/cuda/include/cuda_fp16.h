/* IEEE half precision. */
#if !defined __CUDA_FP16_TYPES_EXIST__ && defined __cplusplus
#define __CUDA_FP16_TYPES_EXIST__

#include "ranksim/narrow_types.hpp"

RANKSIM_NARROW_TYPE(__half, half)
typedef __half half, nv_half;
typedef __half2 half2, nv_half2;

#endif

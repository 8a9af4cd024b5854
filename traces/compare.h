/* For the functions that sort numbers whose difference may not fit an int. */
#pragma once

/** -1, 0 or 1. It evaluates each argument twice. */
#define RS_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

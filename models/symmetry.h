/* How a pattern of messages looks the same from every one of its positions. */
#pragma once

typedef enum rs_symmetry {
    RS_ASYMMETRIC,
    RS_BY_SHIFT, /* If position 0 sends to k, position i sends as much to i + k, which wraps round. */
    RS_BY_XOR    /* It sends as much to i ^ k. */
} rs_symmetry;

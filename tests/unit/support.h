/* What the unit tests share: platforms, a scripted front end, and assertions on times. */
#pragma once

#include "scenario/placement.h"
#include "scenario/predict.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state G_GNUC_UNUSED)
#define US(microseconds) ((rs_time)llround((microseconds)*1e6))
#define MB UINT64_C(1000000)

/* examples/simple.json: a message takes 2 us + 100 us a MB, and a reduction 200 us a MB. */
#define SIMPLE RS_SOURCE_FOLDER "/examples/simple.json"

/** @p settings are separated by spaces. */
rs_document *load(const char *platform, const char *settings);

/* An operation of a script. A lane does the steps that name it, in order. */
typedef struct step {
    int rank, lane;
    rs_op_kind kind;
    int peer, tag;
    uint64_t bytes;
    rs_time duration;
    bool background, synchronous, on_device;
    int awaits; /* for a wait: the step's index */

    /* Filled in by the run. */
    rs_op *op;
    rs_time end;
    rs_op_id name, predecessor;
    int matched_rank;
} step;

typedef struct trial {
    const char *platform, *settings;
    int ranks, ranks_per_node;
    const rs_network_model *network;

    /* Filled in by the run. */
    int status;
    char failure[1024];
    rs_path path;
} trial;

void run_steps(trial *conditions, step *steps, size_t count);
#define RUN(conditions, steps) run_steps(conditions, steps, G_N_ELEMENTS(steps))

/** Three steps for each message: a pause, its send and its receive. */
void random_traffic(step *steps, int messages, int ranks, bool has_gpus, guint32 seed);

/** Every topology with every routing, for 24 nodes, and with several seeds each. */
void for_every_network(void (*check)(const char *platform, const char *settings, guint32 seed));

typedef struct query {
    const char *platform, *settings, *algorithm;
    const rs_library *library;
    rs_collective_kind kind;
    int nodes, ranks_per_node, group_size, group_stride;
    uint64_t bytes;
    bool plain;
    const rs_network_model *network;
} query;

/** Also checks that the critical path adds up. */
rs_prediction predict(query question);

#define assert_near(actual, expected, share)                                                                           \
    assert_near_at((double)(actual), (double)(expected), share, __FILE__, __LINE__)
void assert_near_at(double actual, double expected, double share, const char *file, int line);

/* An experiment: the simulations of a prediction on one number of nodes. It is their front end, which gives each rank
 * one operation, and it turns each run into a row. */
#pragma once

#include "scenario/analyser.h"
#include "scenario/question.h"

typedef struct rs_experiment_request {
    const rs_setup *setup;
    const rs_predict_options *question;
    rs_machine_options options;
    rs_variant_fn *time_variant; /* for what-ifs; its context is this request */
    _Atomic double *progress;    /* kept at the share of the running collective that is done; may be NULL */
} rs_experiment_request;

/** Append to @p result the rows for all the question's sizes on @p nodes, and their caveats. */
gboolean rs_run_experiment(const rs_experiment_request *request, int nodes, rs_predictions *result, GError **error);

/** The bytes of the operation that @p size stands for among so many @p members. Consecutive sizes that have the same
 *  are simulated once. */
uint64_t rs_operation_bytes(const rs_experiment_request *request, int members, uint64_t size);

/** A phrase that says which buffer the size of a collective measures. */
const char *rs_size_means(const rs_library *library, rs_collective_kind kind);

/* Simulates the rows of a large prediction on all cores. Each number of nodes and size is a job with a machine of its
 * own, and the rows join the result in their usual order, so it is the same on any number of cores. A prediction that
 * takes long logs its rows as they come, with an estimate of the time that is left. */
#pragma once

#include "scenario/experiment.h"

/** Whether jobs are worth their cost, and the request has nothing that needs the caller's thread. */
bool rs_suits_jobs(const rs_experiment_request *request);

/** As rs_run_experiment() for each of the question's numbers of nodes. */
gboolean rs_run_prediction_jobs(const rs_experiment_request *request, rs_predictions *result, GError **error);

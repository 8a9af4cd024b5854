/* Predictions: one collective, which all ranks start at the same moment on an idle machine. Each combination of a node
 * count, a size and an algorithm is a simulation of its own, and gives one row. */
#pragma once

#include "scenario/question.h"
#include "scenario/setup.h"

/** On success @p result needs rs_predictions_clear(). It changes only under rs_hold_off_rescue(), so the command line
 *  can write the finished rows when it is interrupted. */
gboolean rs_predict(const rs_setup *setup, const rs_predict_options *question, rs_predictions *result, GError **error);

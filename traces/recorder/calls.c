#include "traces/recorder/calls.h"

#define ROW(name, kind, detail, arguments) {"MPI_" #name, RS_CALL_##kind, detail, arguments},

const rs_recorded_call rs_recorded_calls[RS_CALL_COUNT] = {
    {"", RS_CALL_DEFINE, 0, ""}, {"", RS_CALL_POLLS, 0, ""}, RS_RECORDED_CALLS(ROW, ROW)};

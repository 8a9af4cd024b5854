#include "api/runtime/polls.h"

#include "api/runtime/clock.h"
#include "api/runtime/lanes.h"
#include "api/runtime/poll_loop.h"
#include "api/runtime/requests.h"

rs_answer rs_client_poll(rs_poll_request poll) {
    rs_clock_settle();
    if (poll.backs_off || rs_fiber_current()->lane > 0)
        return rs_client_ask(&(rs_request){.kind = RS_REQUEST_POLL, .poll = poll});
    rs_time end = 0;
    if (rs_poll_loop_try_locally(&poll, rs_client_shares_memory(), &end)) return (rs_answer){.clock = end};
    rs_answer answer = rs_client_ask(&(rs_request){.kind = RS_REQUEST_POLL, .poll = poll});
    rs_poll_loop_take_answer(&poll, &answer, end);
    return answer;
}

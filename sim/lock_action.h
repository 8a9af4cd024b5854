/* What a remote access does about a lock. This header stands alone so that code loaded into a rank can use it. */
#pragma once

typedef enum rs_lock_action {
    RS_NO_LOCK,
    RS_LOCK_SHARED,
    RS_LOCK_EXCLUSIVE,
    RS_LOCK_IF_FREE, /* exclusively; otherwise the access ends as cancelled */
    RS_UNLOCK
} rs_lock_action;

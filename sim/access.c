/* What happens at the far end of a remote access, where locks are granted in order of arrival. */
#include "sim/engine_private.h"

typedef struct lock {
    uint64_t context;
    int holders;
    bool exclusive;
    GQueue waiting;
} lock;

static lock *find_lock(rs_rank *owner, uint64_t context) {
    for (const GSList *item = owner->locks; item; item = item->next)
        if (((lock *)item->data)->context == context) return item->data;
    lock *added = g_new(lock, 1);
    *added = (lock){.context = context};
    owner->locks = g_slist_prepend(owner->locks, added);
    return added;
}

static void reply(rs_op *access) {
    const rs_model *model = &access->lane->engine->model;
    model->reply(model->self, access);
}

static void grant(lock *self, const rs_path *cause) {
    for (rs_op *next; (next = g_queue_peek_head(&self->waiting));) {
        if (self->holders > 0 && (self->exclusive || next->lock != RS_LOCK_SHARED)) return;
        g_queue_pop_head(&self->waiting);
        self->holders++;
        self->exclusive = next->lock != RS_LOCK_SHARED;
        rs_path_join(&next->path, cause);
        reply(next);
    }
}

void rs_access_land(rs_op *access) {
    rs_engine *engine = access->lane->engine;
    rs_rank *owner = &engine->ranks[access->envelope.peer];
    if (access->lock == RS_NO_LOCK) {
        RS_PUBLISH(engine, landed, access);
        rs_poll_interrupt(engine, access->envelope.peer, &access->path);
        reply(access);
        return;
    }
    lock *self = find_lock(owner, access->envelope.context);
    if (access->lock == RS_UNLOCK) {
        self->holders--;
        reply(access);
    } else if (access->lock == RS_LOCK_IF_FREE && self->holders > 0) {
        access->cancelled = true;
        reply(access);
    } else {
        g_queue_push_tail(&self->waiting, access);
    }
    grant(self, &access->path);
    if (self->holders > 0) return;
    owner->locks = g_slist_remove(owner->locks, self);
    g_free(self);
}

#include "sim/op.h"

rs_op *rs_op_new(rs_lane *lane, rs_op_kind kind, const char *label) {
    rs_op *op = rs_pool_take(&lane->ops->ops, sizeof *op);
    rs_zero(op, sizeof *op);
    op->spec.kind = kind;
    op->label = label;
    op->lane = lane;
    op->serial = lane->issued++;
    op->holds = 1;
    lane->ops->alive++;
    if (rs_op_has_ordinal(kind)) op->ordinal = lane->ordinals++;
    if (kind == RS_OP_WAIT) op->awaited = g_ptr_array_new();
    return op;
}

void *rs_op_add_model_data(rs_op *op, size_t bytes) {
    g_assert(bytes <= RS_MOST_MODEL_DATA && !op->model_data);
    return op->model_data = rs_pool_take(&op->lane->ops->model_data, RS_MOST_MODEL_DATA);
}

rs_op_id rs_op_name(const rs_op *op) {
    return (rs_op_id){.rank = op->lane->rank, .lane = op->lane->index, .serial = op->serial};
}

rs_moment rs_op_landing(const rs_op *op, rs_time time) {
    return (rs_moment){
        .kind = RS_LANDING_OF, .rank = op->lane->rank, .lane = op->lane->index, .number = op->ordinal, .time = time};
}

rs_op *rs_op_hold(rs_op *op) {
    op->holds++;
    return op;
}

void rs_op_release(rs_op *op) {
    if (--op->holds > 0) return;
    rs_op_store *store = op->lane->ops;
    if (store->forget) store->forget(store->front_end, op);
    if (op->model_data) rs_pool_give(&store->model_data, op->model_data);
    rs_pool_give(&store->ops, op);
    store->alive--;
}

void rs_op_await(rs_op *wait, rs_op *op) {
    g_ptr_array_add(wait->awaited, rs_op_hold(op));
    wait->remaining++;
}

/* An operation that has gone back to the pool has no holds. */
static void drop_if_alive(void *block) {
    rs_op *op = block;
    if (op->holds == 0) return;
    const rs_op_store *store = op->lane->ops;
    if (store->forget) store->forget(store->front_end, op);
    if (op->spec.kind == RS_OP_WAIT && !op->finished) g_ptr_array_unref(op->awaited);
    g_slist_free(op->waiters);
}

void rs_op_store_clear(rs_op_store *store) {
    if (store->alive > 0) rs_pool_visit(&store->ops, sizeof(rs_op), drop_if_alive);
    rs_pool_clear(&store->ops);
    rs_pool_clear(&store->model_data);
    *store = (rs_op_store){0};
}

#include "models/nccl/pipeline.h"

typedef struct run {
    rs_machine *machine;
    rs_pipeline pipeline;
    rs_path path;
    rs_op *members[];
} run;

bool rs_pipeline_takes(const rs_library *library, rs_collective_kind kind) {
    for (const rs_algorithm *const *algorithm = library->algorithms; *algorithm; algorithm++)
        if ((*algorithm)->lay_channel && (*algorithm)->kinds & RS_FOR(kind)) return true;
    return false;
}

static void finish_all(run *self) {
    for (int member = 0; member < self->pipeline.channels->group->size; member++) {
        self->members[member]->path = self->path;
        rs_op_finish_on_time(self->members[member]);
    }
    self->machine->messages_in_flight--;
}

static void flow_done(void *owner, uint32_t limit) {
    run *self = owner;
    rs_time start = self->path.end;
    rs_machine_blame(self->machine, &self->path, limit, RS_CAUSE_CHANNEL);
    double slice_time = (double)(self->path.end - start) / (double)self->pipeline.slices;
    rs_path_reach(&self->path, RS_CAUSE_LATENCY, rs_time_add(start, rs_pipeline_duration(&self->pipeline, slice_time)));
    finish_all(self);
}

/* The time is split as it would be for the single flow on an idle machine. */
static void slices_done(void *argument) {
    run *self = argument;
    const rs_pipeline *pipeline = &self->pipeline;
    const rs_load *load = rs_channels_load(pipeline->channels, pipeline->channel_count);
    rs_time now = rs_engine_now(self->machine->engine);
    rs_time moving = rs_time_to_move(pipeline->slice * (double)pipeline->slices, rs_pipeline_idle_rate(pipeline));
    rs_path_reach(&self->path, RS_CAUSE_LATENCY, now - moving);
    rs_machine_blame(self->machine, &self->path, load->idle_rate <= pipeline->cap ? load->limit : RS_NO_LINK,
                     RS_CAUSE_CHANNEL);
    finish_all(self);
}

static void start(void *argument) {
    run *self = argument;
    const rs_pipeline *pipeline = &self->pipeline;
    const GArray *shares = rs_channels_load(pipeline->channels, pipeline->channel_count)->shares;
    self->machine->messages++;
    self->machine->messages_in_flight++;
    if (self->machine->options.plain)
        rs_pipeline_expand(pipeline, self->members[0]->lane, slices_done, self);
    else
        rs_machine_start_flow(self->machine,
                              &(rs_flow){(const rs_share *)shares->data, (int)shares->len,
                                         pipeline->slice * (double)pipeline->slices, pipeline->cap, flow_done, self});
}

void rs_pipeline_join(rs_machine *machine, rs_op *member) {
    rs_collective *collective = member->collective;
    if (!collective->model.data)
        collective->model =
            (rs_attachment){g_malloc(sizeof(run) + (size_t)member->group->size * sizeof(rs_op *)), g_free};
    run *self = collective->model.data;
    self->members[member->member] = member;
    if (collective->entered < member->group->size) return;

    const rs_pipeline *pipeline = &self->pipeline;
    self->machine = machine;
    self->pipeline = rs_pipeline_choose(machine, member);
    if (!pipeline->channels) return;
    self->path = member->path;
    rs_machine_note_choice(machine, (rs_choice){collective->kind, member->api, pipeline->channels->algorithm->name,
                                                pipeline->protocol, pipeline->channel_count, 0});
    rs_path_spend(&self->path, RS_CAUSE_LATENCY, pipeline->launch);
    rs_engine_schedule(member->lane, self->path.end, start, self);
}

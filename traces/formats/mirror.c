#include "traces/formats/mirror.h"

#include "text/input.h"

void rs_mirror_begin(rs_conversion *job, rs_mirror mirror) {
    rs_catalogue_set_ranks(job->catalogue, job->request.ranks ? job->request.ranks : mirror.recorded_ranks);
    rs_catalogue_remark(job->catalogue, RS_GUESSED, (uint64_t)job->catalogue->ranks - 1,
                        "a rank whose file is missing; rank %d's stands for it", mirror.original);
    for (int rank = 0; rank < job->catalogue->ranks; rank++) rs_note_rank_file(job, rank, job->files[0]);
}

int rs_mirror_group(rs_catalogue *catalogue, rs_mirror mirror, const char *name, const GArray *members, int rank,
                    GError **error) {
    const int *recorded = (const int *)members->data;
    int size = (int)members->len, stride = size > 1 ? recorded[1] - recorded[0] : 1;
    bool is_even = stride > 0;
    for (int i = 1; i < size; i++) is_even &= recorded[i] - recorded[i - 1] == stride;
    if (!is_even) {
        rs_refuse(error,
                  "the ranks of group %s are not evenly spaced, so one file cannot stand for all; give every rank's",
                  name);
        return -1;
    }
    if (stride * size == mirror.recorded_ranks) size = MAX(catalogue->ranks / stride, 1);
    if (catalogue->ranks % (stride * size) != 0) {
        rs_refuse(error, "group %s does not fit into %d ranks; give -np a multiple of %d", name, catalogue->ranks,
                  stride * (int)members->len == mirror.recorded_ranks ? stride : stride * size);
        return -1;
    }
    return rs_catalogue_strided_group(catalogue, name, rank, stride, size);
}

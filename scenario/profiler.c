#include "scenario/profiler.h"

#include "scenario/picture/sampler.h"
#include "text/progress.h"

enum { MOST_LISTED = 12 };

static void show_progress(void *self G_GNUC_UNUSED, rs_time now) {
    rs_progress("ranksim: %.3f us simulated", rs_time_us(now));
}

rs_profiler *rs_profiler_new(const rs_setup *setup, rs_machine *machine) {
    if (!setup->analyser) return NULL;
    rs_profiler *self = g_new0(rs_profiler, 1);
    self->analyser = setup->analyser;
    self->machine = machine;
    self->profile = rs_profile_new(machine->simulated_ranks);
    self->observer.subscriber = rs_profile_subscriber(self->profile);
    self->observer.subscriber.pulse = show_progress;
    rs_machine_observe(machine, &self->observer);
    if (setup->extras.picture) self->picture = rs_picture_sampler_new(machine, self->profile);
    return self;
}

void rs_profiler_free(rs_profiler *profiler) {
    profiler->machine->options.observer = profiler->observer.next;
    if (profiler->picture) rs_picture_sampler_free(profiler->picture);
    rs_profile_free(profiler->profile);
    g_free(profiler);
}

/* Whatever the critical path computes beyond the average rank is time that the other ranks lose in waiting, so it is
 * blamed on a late rank. This is the critical-path imbalance of Böhme and others, 2012. */
static void split_off_lateness(rs_diagnosis *diagnosis) {
    rs_time *spent = diagnosis->path.spent, critical = spent[RS_CAUSE_COMPUTE] + spent[RS_CAUSE_KERNEL];
    rs_time late = critical - (rs_time)ceil(diagnosis->mean[RS_COMPUTING]);
    if (late <= 0) return;
    rs_time of_kernels = rs_time_scale(late, (double)spent[RS_CAUSE_KERNEL] / (double)critical);
    of_kernels = CLAMP(of_kernels, late - spent[RS_CAUSE_COMPUTE], spent[RS_CAUSE_KERNEL]);
    spent[RS_CAUSE_KERNEL] -= of_kernels;
    spent[RS_CAUSE_COMPUTE] -= late - of_kernels;
    spent[RS_CAUSE_LATE_RANK] += late;
}

static int by_falling_time(const void *first, const void *second) {
    double a = ((const rs_cost *)first)->time, b = ((const rs_cost *)second)->time;
    return (a < b) - (a > b);
}

/* Fill @p ranking with the @p most costliest of @p sums, as means over the ranks. Those with the same name and source
 * location become one. */
static void rank_costs(GArray *sums, int ranks, guint most, GArray *ranking) {
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < sums->len; i++) {
        rs_cost *sum = &g_array_index(sums, rs_cost, i);
        g_autofree char *place = g_steal_pointer(&sum->place), *key = g_strjoin("\n", sum->name, place, NULL);
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
        if (number == 0) {
            rs_cost cost = {.name = g_utf8_make_valid(sum->name, -1), .place = g_strdup(place)};
            number = g_array_append_val(ranking, cost)->len;
            g_hash_table_insert(numbers, g_steal_pointer(&key), GUINT_TO_POINTER(number));
        }
        g_array_index(ranking, rs_cost, number - 1).time += sum->time / ranks;
    }
    g_array_sort(ranking, by_falling_time);
    g_array_set_size(ranking, MIN(ranking->len, most));
}

static void list_links(const rs_machine *machine, const rs_link_census *census, rs_diagnosis *diagnosis) {
    for (int i = 0; i < census->listed && diagnosis->path.end > 0; i++) {
        const rs_link_use *use = &census->busiest[i];
        rs_link_kind kind = rs_platform_link(machine->platform, use->link).kind;
        rs_busy_link listed = {.name = rs_platform_link_title(machine->platform, use->link),
                               .kind = rs_cause_names[RS_CAUSE_OF_LINK(kind)],
                               .bytes = kind == RS_LINK_MESSAGES ? 0 : round(machine->carried[use->link]),
                               .busy = fmin(use->time / (double)diagnosis->path.end, 1),
                               .slowdown = rs_link_slowdown(machine, census, use->link)};
        g_array_append_val(diagnosis->links, listed);
    }
}

rs_diagnosis *rs_profiler_diagnose(const rs_profiler *profiler, rs_path path) {
    const rs_profile *profile = profiler->profile;
    rs_diagnosis *diagnosis = rs_diagnosis_new(path);
    rs_profile_close(profiler->profile, path.end);
    for (const rs_rank_profile *rank = profile->ranks; rank < profile->ranks + profile->rank_count; rank++) {
        for (rs_activity each = 0; each < RS_ACTIVITIES; each++) diagnosis->mean[each] += (double)rank->spent[each];
        diagnosis->most_compute = rs_time_max(diagnosis->most_compute, rank->spent[RS_COMPUTING]);
    }
    for (rs_activity each = 0; each < RS_ACTIVITIES; each++) diagnosis->mean[each] /= profile->rank_count;
    split_off_lateness(diagnosis);
    rank_costs(profile->calls, profile->rank_count, MOST_LISTED, diagnosis->calls);
    rank_costs(profile->regions, profile->rank_count, profiler->lists_all_regions ? G_MAXUINT : MOST_LISTED,
               diagnosis->regions);
    rs_link_census census = rs_take_link_census(profiler->machine);
    list_links(profiler->machine, &census, diagnosis);
    diagnosis->bottleneck = profiler->analyser->find_bottleneck(profiler->machine, profile, &census, diagnosis);
    if (profiler->picture) diagnosis->picture = rs_picture_sampler_finish(profiler->picture, &path);
    return diagnosis;
}

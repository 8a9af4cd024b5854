/* Which ranks a process group has. A kernel's list of them may be cut short, or empty if it is all ranks. */
#include "text/input.h"
#include "text/words.h"
#include "traces/formats/kineto/profile.h"

static void append_rank(GArray *members, double rank) {
    g_array_append_vals(members, &(int){(int)fmin(fmax(rank, -1), RS_MOST_TRACED_RANKS)}, 1);
}

static void append_configured(const rs_kineto *profile, const char *name, GArray *members) {
    for (const cJSON *group = profile->groups && name ? profile->groups->child : NULL; group && members->len == 0;
         group = group->next) {
        const cJSON *ranks = strcmp(rs_json_text(group, "pg_name"), name) == 0 ? rs_json_member(group, "ranks") : NULL;
        for (const cJSON *rank = ranks && cJSON_IsArray(ranks) ? ranks->child : NULL; rank; rank = rank->next)
            append_rank(members, rank->valuedouble);
    }
}

/* Nothing is appended unless all that is left of the list is evenly spaced. */
static void append_evenly_spaced(const rs_cut_list *listed, int size, GArray *members) {
    double first = rs_cut_list_at(listed, 0, size), stride = rs_cut_list_at(listed, 1, size) - first;
    if (isnan(stride)) return;
    for (int i = 0; i < size; i++)
        if (fabs(rs_cut_list_at(listed, i, size) - (first + i * stride)) > 0) return;
    for (int i = 0; i < size; i++) append_rank(members, first + i * stride);
}

static gboolean list_members(const rs_kineto *profile, const rs_exchange *exchange, int ranks, GArray *members,
                             GError **error) {
    g_auto(rs_cut_list) listed = rs_cut_list_read(exchange->group_ranks);
    int size = exchange->group_size ? exchange->group_size : ranks;
    for (guint i = 0; listed.first && !listed.is_cut && i < listed.first->len; i++)
        append_rank(members, g_array_index(listed.first, double, i));
    append_configured(profile, exchange->group_name, members);
    if (members->len == 0 && exchange->users && (int)exchange->users->len == size)
        g_array_append_vals(members, exchange->users->data, (guint)size);
    for (int i = (int)members->len; i < size && size == ranks; i++) append_rank(members, i);
    if (members->len == 0) append_evenly_spaced(&listed, size, members);
    for (guint i = 0; i < members->len; i++)
        if ((unsigned)g_array_index(members, int, i) >= (unsigned)ranks)
            return rs_refuse(error,
                             "the collective has rank %d, whose file is missing; name the folder of all ranks' files",
                             g_array_index(members, int, i));
    return members->len > 0 ||
           rs_refuse(error, "the collective is among %d of %d ranks, and does not say which; %s", size, ranks,
                     listed.is_cut ? "name the folder of all ranks' files" : "profile with PyTorch 2.3 or later");
}

int rs_exchange_group(const rs_casting *casting, const rs_exchange *exchange, GError **error) {
    rs_catalogue *catalogue = casting->writer->catalogue;
    const char *name = exchange->group_name ? exchange->group_name : "0";
    g_autofree char *own_key = g_strdup_printf("rank %d %s %d %s", casting->rank, name, exchange->group_size,
                                               exchange->group_ranks ? exchange->group_ranks : "");
    int number = rs_catalogue_find_group(catalogue, own_key);
    if (number >= 0) return number;
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(int));
    if (!list_members(casting->profile, exchange, casting->mirror ? casting->mirror->recorded_ranks : catalogue->ranks,
                      members, error))
        return -1;
    g_autoptr(GString) key = g_string_append_c(g_string_new(name), ' ');
    rs_append_list(key, (const int *)members->data, members->len);
    if (casting->mirror)
        number = rs_mirror_group(catalogue, *casting->mirror, name, members, casting->rank, error);
    else
        number = rs_catalogue_named_group(catalogue, key->str, (const int *)members->data, (int)members->len);
    if (number >= 0) rs_catalogue_name_group(catalogue, number, own_key);
    return number;
}

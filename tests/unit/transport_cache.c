/* The cache of transports against finding each afresh, with fewer pairs of ranks than it has places, and with more. */
#include "models/transport/transport_cache.h"
#include "tests/unit/support.h"

static void check_pair(rs_machine *machine, rs_endpoints ends, uint64_t bytes) {
    rs_time latency = rs_transport_cached_latency(machine, ends.from, ends.to, ends.api);
    assert_int_equal(latency, rs_transport_find(machine, ends, 0, 0)->latency);
    rs_transport cached = *rs_transport_find_cached(machine, ends, bytes);
    g_autofree rs_share *shares = g_memdup2(cached.shares, (size_t)cached.count * sizeof *shares);
    const rs_transport *fresh = rs_transport_find(machine, ends, bytes, 0);
    assert_int_equal(cached.latency, fresh->latency);
    assert_int_equal(cached.count, fresh->count);
    for (int i = 0; i < fresh->count; i++)
        assert_true(shares[i].link == fresh->shares[i].link && shares[i].weight == fresh->shares[i].weight);
}

TEST(a_cached_transport_is_the_one_that_would_be_found) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(rs_document) document = load("cpu-hdr", "network.radix=8 network.routing=static");
    for (int nodes = 1; nodes <= 64; nodes *= 4) {
        int ranks = 3 * nodes;
        g_autoptr(rs_placement) placement = rs_placement_new(
            document, (rs_placement_request){.ranks = ranks, .nodes = nodes, .ranks_per_node = 3}, NULL);
        g_autoptr(rs_machine) machine =
            rs_machine_new(placement->platform, placement->places, ranks,
                           (rs_machine_options){.library = &rs_mpich, .network = &rs_fair_share});
        for (int i = 0; i < 20000; i++) {
            rs_endpoints ends = {.from = g_rand_int_range(random, 0, ranks), .to = g_rand_int_range(random, 0, ranks)};
            check_pair(machine, ends, g_rand_boolean(random) ? 8 : MB);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cached_transport_is_the_one_that_would_be_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

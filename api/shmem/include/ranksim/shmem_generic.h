/* The type-generic names of C11. Programs include shmem.h, not this. */
#if !defined RANKSIM_SHMEM_GENERIC_H && !defined RANKSIM_NO_GENERICS
#define RANKSIM_SHMEM_GENERIC_H

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists */

#define RANKSIM_CASE(call, name, T, type) T: shmem_##name##call,
#define RANKSIM_CONTEXT_CASE(call, name, T, type) T: shmem_ctx_##name##call,
#define RANKSIM_FIRST(first, ...) (first)
#define RANKSIM_SECOND(first, second, ...) (second)

/* Calling this is an error, which is how a type that has no such call is reported. */
extern const struct ranksim_no_call_for_this_type *const ranksim_no_call_for_this_type;

#define RANKSIM_BY(pointer, types, each, call) _Generic(*pointer, types(each, call) default: ranksim_no_call_for_this_type)
#define RANKSIM_BY_FIRST(types, call, ...) RANKSIM_BY(RANKSIM_FIRST(__VA_ARGS__, 0), types, RANKSIM_CASE, call)(__VA_ARGS__)
#define RANKSIM_BY_SECOND(types, call, ...) RANKSIM_BY(RANKSIM_SECOND(__VA_ARGS__, 0), types, RANKSIM_CASE, call)(__VA_ARGS__)
#define RANKSIM_AFTER_CONTEXT(first, second, ...) _Generic((first), shmem_ctx_t: (second), default: (first))
#define RANKSIM_ACCESS(types, call, ...) \
    _Generic(RANKSIM_FIRST(__VA_ARGS__, 0), \
        shmem_ctx_t: RANKSIM_BY(RANKSIM_AFTER_CONTEXT(__VA_ARGS__, 0), types, RANKSIM_CONTEXT_CASE, call), \
        default: RANKSIM_BY(RANKSIM_AFTER_CONTEXT(__VA_ARGS__, 0), types, RANKSIM_CASE, call))(__VA_ARGS__)

#define RANKSIM_EXTENDED_AMO_TYPES(X, F) RANKSIM_AMO_TYPES(X, F) RANKSIM_FLOATS(X, F)
#define RANKSIM_ARITHMETIC_TYPES(X, F) RANKSIM_RMA_TYPES(X, F) RANKSIM_COMPLEX_TYPES(X, F)

/* NOLINTEND(bugprone-macro-parentheses) */

#define shmem_put(...) RANKSIM_ACCESS(RANKSIM_RMA_TYPES, put, __VA_ARGS__)
#define shmem_get(...) RANKSIM_ACCESS(RANKSIM_RMA_TYPES, get, __VA_ARGS__)
#define shmem_p(...) RANKSIM_ACCESS(RANKSIM_RMA_TYPES, p, __VA_ARGS__)
#define shmem_g(...) RANKSIM_ACCESS(RANKSIM_RMA_TYPES, g, __VA_ARGS__)
#define shmem_iput(...) RANKSIM_ACCESS(RANKSIM_RMA_TYPES, iput, __VA_ARGS__)
#define shmem_iget(...) RANKSIM_ACCESS(RANKSIM_RMA_TYPES, iget, __VA_ARGS__)
#define shmem_put_nbi(...) RANKSIM_ACCESS(RANKSIM_RMA_TYPES, put_nbi, __VA_ARGS__)
#define shmem_get_nbi(...) RANKSIM_ACCESS(RANKSIM_RMA_TYPES, get_nbi, __VA_ARGS__)
#define shmem_put_signal(...) RANKSIM_ACCESS(RANKSIM_RMA_TYPES, put_signal, __VA_ARGS__)
#define shmem_put_signal_nbi(...) RANKSIM_ACCESS(RANKSIM_RMA_TYPES, put_signal_nbi, __VA_ARGS__)

#define shmem_atomic_add(...) RANKSIM_ACCESS(RANKSIM_AMO_TYPES, atomic_add, __VA_ARGS__)
#define shmem_atomic_inc(...) RANKSIM_ACCESS(RANKSIM_AMO_TYPES, atomic_inc, __VA_ARGS__)
#define shmem_atomic_fetch_add(...) RANKSIM_ACCESS(RANKSIM_AMO_TYPES, atomic_fetch_add, __VA_ARGS__)
#define shmem_atomic_fetch_inc(...) RANKSIM_ACCESS(RANKSIM_AMO_TYPES, atomic_fetch_inc, __VA_ARGS__)
#define shmem_atomic_compare_swap(...) RANKSIM_ACCESS(RANKSIM_AMO_TYPES, atomic_compare_swap, __VA_ARGS__)
#define shmem_atomic_fetch_add_nbi(...) RANKSIM_ACCESS(RANKSIM_AMO_TYPES, atomic_fetch_add_nbi, __VA_ARGS__)
#define shmem_atomic_fetch_inc_nbi(...) RANKSIM_ACCESS(RANKSIM_AMO_TYPES, atomic_fetch_inc_nbi, __VA_ARGS__)
#define shmem_atomic_compare_swap_nbi(...) RANKSIM_ACCESS(RANKSIM_AMO_TYPES, atomic_compare_swap_nbi, __VA_ARGS__)

#define shmem_atomic_fetch(...) RANKSIM_ACCESS(RANKSIM_EXTENDED_AMO_TYPES, atomic_fetch, __VA_ARGS__)
#define shmem_atomic_set(...) RANKSIM_ACCESS(RANKSIM_EXTENDED_AMO_TYPES, atomic_set, __VA_ARGS__)
#define shmem_atomic_swap(...) RANKSIM_ACCESS(RANKSIM_EXTENDED_AMO_TYPES, atomic_swap, __VA_ARGS__)
#define shmem_atomic_fetch_nbi(...) RANKSIM_ACCESS(RANKSIM_EXTENDED_AMO_TYPES, atomic_fetch_nbi, __VA_ARGS__)
#define shmem_atomic_swap_nbi(...) RANKSIM_ACCESS(RANKSIM_EXTENDED_AMO_TYPES, atomic_swap_nbi, __VA_ARGS__)

#define shmem_atomic_and(...) RANKSIM_ACCESS(RANKSIM_BITWISE_AMO_TYPES, atomic_and, __VA_ARGS__)
#define shmem_atomic_or(...) RANKSIM_ACCESS(RANKSIM_BITWISE_AMO_TYPES, atomic_or, __VA_ARGS__)
#define shmem_atomic_xor(...) RANKSIM_ACCESS(RANKSIM_BITWISE_AMO_TYPES, atomic_xor, __VA_ARGS__)
#define shmem_atomic_fetch_and(...) RANKSIM_ACCESS(RANKSIM_BITWISE_AMO_TYPES, atomic_fetch_and, __VA_ARGS__)
#define shmem_atomic_fetch_or(...) RANKSIM_ACCESS(RANKSIM_BITWISE_AMO_TYPES, atomic_fetch_or, __VA_ARGS__)
#define shmem_atomic_fetch_xor(...) RANKSIM_ACCESS(RANKSIM_BITWISE_AMO_TYPES, atomic_fetch_xor, __VA_ARGS__)
#define shmem_atomic_fetch_and_nbi(...) RANKSIM_ACCESS(RANKSIM_BITWISE_AMO_TYPES, atomic_fetch_and_nbi, __VA_ARGS__)
#define shmem_atomic_fetch_or_nbi(...) RANKSIM_ACCESS(RANKSIM_BITWISE_AMO_TYPES, atomic_fetch_or_nbi, __VA_ARGS__)
#define shmem_atomic_fetch_xor_nbi(...) RANKSIM_ACCESS(RANKSIM_BITWISE_AMO_TYPES, atomic_fetch_xor_nbi, __VA_ARGS__)

#define shmem_wait_until(...) RANKSIM_BY_FIRST(RANKSIM_WAIT_TYPES, wait_until, __VA_ARGS__)
#define shmem_wait_until_all(...) RANKSIM_BY_FIRST(RANKSIM_WAIT_TYPES, wait_until_all, __VA_ARGS__)
#define shmem_wait_until_any(...) RANKSIM_BY_FIRST(RANKSIM_WAIT_TYPES, wait_until_any, __VA_ARGS__)
#define shmem_wait_until_some(...) RANKSIM_BY_FIRST(RANKSIM_WAIT_TYPES, wait_until_some, __VA_ARGS__)
#define shmem_wait_until_all_vector(...) RANKSIM_BY_FIRST(RANKSIM_WAIT_TYPES, wait_until_all_vector, __VA_ARGS__)
#define shmem_wait_until_any_vector(...) RANKSIM_BY_FIRST(RANKSIM_WAIT_TYPES, wait_until_any_vector, __VA_ARGS__)
#define shmem_wait_until_some_vector(...) RANKSIM_BY_FIRST(RANKSIM_WAIT_TYPES, wait_until_some_vector, __VA_ARGS__)
#define shmem_test(...) RANKSIM_BY_FIRST(RANKSIM_WAIT_TYPES, test, __VA_ARGS__)
#define shmem_test_all(...) RANKSIM_BY_FIRST(RANKSIM_WAIT_TYPES, test_all, __VA_ARGS__)
#define shmem_test_any(...) RANKSIM_BY_FIRST(RANKSIM_WAIT_TYPES, test_any, __VA_ARGS__)
#define shmem_test_some(...) RANKSIM_BY_FIRST(RANKSIM_WAIT_TYPES, test_some, __VA_ARGS__)
#define shmem_test_all_vector(...) RANKSIM_BY_FIRST(RANKSIM_WAIT_TYPES, test_all_vector, __VA_ARGS__)
#define shmem_test_any_vector(...) RANKSIM_BY_FIRST(RANKSIM_WAIT_TYPES, test_any_vector, __VA_ARGS__)
#define shmem_test_some_vector(...) RANKSIM_BY_FIRST(RANKSIM_WAIT_TYPES, test_some_vector, __VA_ARGS__)

#define shmem_broadcast(...) RANKSIM_BY_SECOND(RANKSIM_RMA_TYPES, broadcast, __VA_ARGS__)
#define shmem_collect(...) RANKSIM_BY_SECOND(RANKSIM_RMA_TYPES, collect, __VA_ARGS__)
#define shmem_fcollect(...) RANKSIM_BY_SECOND(RANKSIM_RMA_TYPES, fcollect, __VA_ARGS__)
#define shmem_alltoall(...) RANKSIM_BY_SECOND(RANKSIM_RMA_TYPES, alltoall, __VA_ARGS__)
#define shmem_alltoalls(...) RANKSIM_BY_SECOND(RANKSIM_RMA_TYPES, alltoalls, __VA_ARGS__)
#define shmem_max_reduce(...) RANKSIM_BY_SECOND(RANKSIM_RMA_TYPES, max_reduce, __VA_ARGS__)
#define shmem_min_reduce(...) RANKSIM_BY_SECOND(RANKSIM_RMA_TYPES, min_reduce, __VA_ARGS__)

#define shmem_sum_reduce(...) RANKSIM_BY_SECOND(RANKSIM_ARITHMETIC_TYPES, sum_reduce, __VA_ARGS__)
#define shmem_prod_reduce(...) RANKSIM_BY_SECOND(RANKSIM_ARITHMETIC_TYPES, prod_reduce, __VA_ARGS__)

#define shmem_and_reduce(...) RANKSIM_BY_SECOND(RANKSIM_INTEGER_TYPES, and_reduce, __VA_ARGS__)
#define shmem_or_reduce(...) RANKSIM_BY_SECOND(RANKSIM_INTEGER_TYPES, or_reduce, __VA_ARGS__)
#define shmem_xor_reduce(...) RANKSIM_BY_SECOND(RANKSIM_INTEGER_TYPES, xor_reduce, __VA_ARGS__)

#define RANKSIM_FIFTH(a, b, c, d, fifth, ...) fifth
#define shmem_sync(...) RANKSIM_FIFTH(__VA_ARGS__, (shmem_sync), 0, 0, shmem_team_sync, 0)(__VA_ARGS__)

/* Deprecated. */
#define shmem_add(...) shmem_atomic_add(__VA_ARGS__)
#define shmem_inc(...) shmem_atomic_inc(__VA_ARGS__)
#define shmem_fadd(...) shmem_atomic_fetch_add(__VA_ARGS__)
#define shmem_finc(...) shmem_atomic_fetch_inc(__VA_ARGS__)
#define shmem_cswap(...) shmem_atomic_compare_swap(__VA_ARGS__)
#define shmem_fetch(...) shmem_atomic_fetch(__VA_ARGS__)
#define shmem_set(...) shmem_atomic_set(__VA_ARGS__)
#define shmem_swap(...) shmem_atomic_swap(__VA_ARGS__)
#define shmem_wait(ivar, cmp_value) shmem_wait_until(ivar, SHMEM_CMP_NE, cmp_value)

/* clang-format on */

#endif

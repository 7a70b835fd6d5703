/* The same requests give the same bytes on every machine, thread count and state of the cache. */
#include <inttypes.h>
#include <pthread.h>

#include "tests/support/unit.h"
#include "tests/unit/sdk/workload.h"

/* Other tests check that the results are right. Change this only with a change of results that is
 * meant, and say so in the commit. */
#define EXPECTED_HASH UINT64_C(0xac7a8e7ea9691d3c)

static uint64_t hash_of_results(pathyard_engine *engine)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t world = 0; world < WORKLOAD_WORLDS; world++) {
        assert_non_null(workload_create(engine, &workload_worlds[world]));
        for (const char *const *request = workload_requests; *request; request++) {
            const char *reply = workload_send(engine, *request);
            if (!reply)
                assert_contains(pathyard_engine_error(engine), "unsupported: ");
            hash = workload_hash(engine, reply, hash);
        }
    }
    return hash;
}

static void check(pathyard_engine *engine)
{
    uint64_t hash = hash_of_results(engine);
    if (hash != EXPECTED_HASH)
        fail_msg("the results have the hash 0x%016" PRIx64, hash);
}

static void with_a_cold_cache_and_a_warm_one(NO_STATE)
{
    pathyard_engine *engine = pathyard_engine_create(0);
    check(engine);
    check(engine);
    pathyard_engine_destroy(engine);
}

static void with_a_cache_that_keeps_nothing(NO_STATE)
{
    pathyard_engine *engine = pathyard_engine_create(1);
    check(engine);
    pathyard_engine_destroy(engine);
}

typedef struct {
    pathyard_engine *engine;
    _Atomic bool is_done;
} rival;

static void *ask_meanwhile(void *argument)
{
    rival *other = argument;
    while (!other->is_done)
        for (const char *const *request = workload_requests; *request && !other->is_done; request++)
            if (!strstr(*request, "'world."))
                workload_send(other->engine, *request);
    return NULL;
}

static void with_two_threads_on_the_same_caches(NO_STATE)
{
    pathyard_engine *engine = pathyard_engine_create(0);
    rival other = {.engine = pathyard_engine_share(engine)};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, ask_meanwhile, &other), 0);
    uint64_t hash = hash_of_results(engine);
    other.is_done = true;
    pthread_join(thread, NULL);
    pathyard_engine_destroy(other.engine);
    pathyard_engine_destroy(engine);
    assert_int_equal(hash, EXPECTED_HASH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_a_cold_cache_and_a_warm_one),
        cmocka_unit_test(with_a_cache_that_keeps_nothing),
        cmocka_unit_test(with_two_threads_on_the_same_caches),
    };
    narrow_for_thread_sanitizer();
    return cmocka_run_group_tests(tests, NULL, NULL);
}

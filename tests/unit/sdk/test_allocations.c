/* Fails allocations in turn. The request must then give its usual result or `overloaded`, and leave
 * the engine fit to give the usual one. AddressSanitizer finds any leak.
 *
 * A build repeats the same few allocations for every tile, so an allocation is failed only if its
 * call stack is new. The linker sends Pathyard's own calls of malloc to the wrappers below. */
#include <execinfo.h>
#include <stdlib.h>

#include "tests/support/unit.h"
#include "tests/unit/sdk/workload.h"

enum { STACK_DEPTH = 7, STACK_SLOTS = 1 << 20 };

static struct {
    bool is_armed; /* until an allocation has been failed */
    long seen;     /* allocations since it was armed */
    long forced;   /* this one fails even if its stack is not new, to test the callers further up */
    bool was_tried[STACK_SLOTS]; /* by a hash of the stack */
} faults;

static bool fails_now(void)
{
    if (!faults.is_armed)
        return false;
    void *frames[STACK_DEPTH];
    uint64_t hash = 0;
    for (int i = backtrace(frames, STACK_DEPTH); i-- > 0;)
        hash = (hash ^ (uintptr_t)frames[i]) * UINT64_C(0x9e3779b97f4a7c15);
    bool *was_tried = &faults.was_tried[(hash >> 32) % STACK_SLOTS];
    if (faults.seen++ == faults.forced)
        faults.forced = 2 * faults.forced + 1;
    else if (*was_tried)
        return false;
    *was_tried = true;
    faults.is_armed = false;
    return true;
}

static void arm(void)
{
    faults.is_armed = true;
    faults.seen = 0;
}

/* Returns whether an allocation was failed. */
static bool disarm(void)
{
    bool has_failed = !faults.is_armed;
    faults.is_armed = false;
    return has_failed;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses,cert-dcl37-c,cert-dcl51-cpp)
 */
#define WRAP(name, parameters, arguments)                                                          \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters                                                                 \
    {                                                                                              \
        return fails_now() ? NULL : __real_##name arguments;                                       \
    }
WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *old, size_t size), (old, size))
WRAP(reallocarray, (void *old, size_t count, size_t size), (old, count, size))
WRAP(strdup, (const char *text), (text))
WRAP(strndup, (const char *text, size_t size), (text, size))
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses,cert-dcl37-c,cert-dcl51-cpp) */

static uint64_t hash_of(pathyard_engine *engine, const char *reply)
{
    return workload_hash(engine, reply, 0);
}

/* A new engine, so that nothing is cached, after the edits that come before `last`. */
static pathyard_engine *engine_before(const workload_world *world, const char *const *last)
{
    pathyard_engine *engine = pathyard_engine_create(0);
    assert_non_null(workload_create(engine, world));
    for (const char *const *request = workload_requests; request < last; request++) {
        if (strstr(*request, "'world.edit")) /* so that the edit is repaired, not built afresh */
            workload_send(engine, workload_requests[1]);
        if (strstr(*request, "'world."))
            assert_non_null(workload_send(engine, *request));
    }
    return engine;
}

/* Returns how many allocations were failed. */
static long fail_in_turn(const workload_world *world, const char *const *request)
{
    pathyard_engine *engine = engine_before(world, request);
    uint64_t expected = hash_of(engine, workload_send(engine, *request));
    pathyard_engine_destroy(engine);
    faults.forced = 0;
    for (long tries = 0;; tries++) {
        engine = engine_before(world, request);
        arm();
        const char *reply = workload_send(engine, *request);
        bool has_failed = disarm();
        if (!reply && strncmp(pathyard_engine_error(engine), "overloaded", 10) == 0)
            reply = workload_send(engine, *request);
        if (hash_of(engine, reply) != expected)
            fail_msg("failing allocation %ld of %s gives %.300s", faults.seen, *request,
                     reply ? reply : pathyard_engine_error(engine));
        pathyard_engine_destroy(engine);
        if (!has_failed)
            return tries;
    }
}

static void every_request_survives(void **state)
{
    for (const char *const *request = workload_requests; *request; request++)
        assert_true(fail_in_turn(*state, request) > 0);
}

static void creating_an_engine_and_a_world_survives(NO_STATE)
{
    for (bool has_failed = true; has_failed;) {
        arm();
        pathyard_engine *engine = pathyard_engine_create(0);
        bool is_made = workload_create(engine, &workload_worlds[4]) != NULL;
        has_failed = disarm();
        if (!is_made)
            assert_contains(pathyard_engine_error(engine), "overloaded");
        assert_true(is_made || has_failed);
        pathyard_engine_destroy(engine);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(creating_an_engine_and_a_world_survives),
        row_test(every_request_survives, workload_worlds[0]),
        row_test(every_request_survives, workload_worlds[1]),
        row_test(every_request_survives, workload_worlds[4]),
        row_test(every_request_survives, workload_worlds[7]),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

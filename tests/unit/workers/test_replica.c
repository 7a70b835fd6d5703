/* History, lifetimes, tokens and checkpoints, on a clock that the test sets. */
#include <stdio.h>
#include <stdlib.h>

#include "maps/world/snapshot_internal.h"
#include "tests/support/must.h"
#include "tests/support/rng.h"
#include "tests/support/unit.h"
#include "workers/replica/checkpoint.h"
#include "workers/replica/edit.h"

#define CREATE(name, more)                                                                         \
    "{\"op\":\"world.create\",\"world\":\"" name "\",\"width\":40,\"height\":2,\"fill\":1" more "}"
#define TOUCH(name, more) "{\"op\":\"world.edit\",\"world\":\"" name "\"" more "}"

typedef struct {
    yard_replica replica;
    yard_text outcome;
} subject;

static subject *create_subject(void)
{
    subject *created = must_allocate(1, sizeof *created);
    yard_replica_init(&created->replica);
    return created;
}

static void destroy_subject(subject *gone)
{
    yard_replica_destroy(&gone->replica);
    yard_text_free(&gone->outcome);
    free(gone);
}

static const char *apply(subject *target, uint64_t ms, const char *body)
{
    yard_entry entry = {.stream_id = {ms, 0}, .body = yard_bytes_of(body)};
    yard_fault fault;
    assert_int_not_equal(
        yard_edit_apply(&target->replica, &entry, YARD_VERDICT_OWN, &target->outcome, &fault),
        YARD_EDIT_IMPOSSIBLE);
    return yard_text_bytes(&target->outcome).at;
}

typedef struct {
    yard_fault_code code;
    uint64_t version_ms;
    yard_hash cells;
} finding;

/* `at_ms` is 0 for the latest version. */
static finding find(subject *target, const char *name, uint64_t now_ms, uint64_t at_ms)
{
    yard_world world;
    yard_fault fault;
    if (!yard_replica_find(&target->replica, name, now_ms, at_ms ? &(yard_id){at_ms, 0} : NULL,
                           &world, &fault))
        return (finding){.code = fault.code};
    finding found = {YARD_NO_FAULT, world.version.ms, world.snapshot->content};
    yard_snapshot_release(world.snapshot);
    return found;
}

static void old_versions_last_for_the_history_time(NO_STATE)
{
    subject *one = create_subject();
    apply(one, 1000, CREATE("a", ""));
    apply(one, 1500, CREATE("b", ""));
    apply(one, 2000, TOUCH("a", ""));
    assert_int_equal(find(one, "a", 2001, 1999).version_ms, 1000);
    assert_int_equal(find(one, "a", 62000, 1000).version_ms, 1000);
    assert_int_equal(find(one, "a", 62001, 1000).code, YARD_VERSION_GONE);
    assert_int_equal(find(one, "a", 2001, 2001).code, YARD_VERSION_LOST);
    assert_int_equal(find(one, "b", 2001, 1000).code, YARD_UNKNOWN_WORLD);
    apply(one, 99000, "{\"op\":\"world.delete\",\"world\":\"a\"}");
    assert_int_equal(find(one, "b", 99001, 1500).version_ms, 1500); /* old, but still the latest */
    assert_int_equal(find(one, "a", 99001, 2000).version_ms, 2000);
    assert_int_equal(find(one, "a", 99001, 0).code, YARD_UNKNOWN_WORLD);
    yard_replica_settle(&one->replica, 200000);
    assert_int_equal(one->replica.lineages.count, 1);
    assert_int_equal(one->replica.history_bytes, 0);
    destroy_subject(one);
}

static void a_world_lives_while_edits_renew_it(NO_STATE)
{
    subject *one = create_subject();
    apply(one, 10, "{\"op\":\"partition.configure\",\"max_worlds\":1}");
    apply(one, 1000, CREATE("a", ",\"ttl_ms\":100"));
    assert_contains(apply(one, 1100, TOUCH("a", "")), "\"ok\"");
    assert_contains(apply(one, 1200, CREATE("b", "")), "too_large");
    assert_int_equal(find(one, "a", 1200, 0).version_ms, 1100);
    assert_int_equal(find(one, "a", 1201, 0).code, YARD_UNKNOWN_WORLD);
    assert_contains(apply(one, 1201, TOUCH("a", "")), "unknown_world");
    assert_contains(apply(one, 1202, CREATE("b", "")), "\"ok\"");
    destroy_subject(one);
}

static void a_repeated_token_gets_the_first_outcome(NO_STATE)
{
    subject *one = create_subject();
    assert_contains(apply(one, 500, TOUCH("a", ",\"once\":\"early\"")), "unknown_world");
    apply(one, 1000, CREATE("a", ",\"once\":\"t\""));
    assert_contains(apply(one, 1500, TOUCH("a", ",\"once\":\"early\"")), "unknown_world");
    assert_contains(apply(one, 61000, CREATE("a", ",\"once\":\"t\"")), "\"version\":\"1000-0\"");
    assert_contains(apply(one, 61001, CREATE("a", ",\"once\":\"t\"")), "world_exists");
    destroy_subject(one);
}

enum { BODY_SIZE = 256, EDITS = 1500, NAMES = 6, MS_PER_EDIT = 37 };

static void random_edit(rng *random, char body[BODY_SIZE])
{
    int kind = rng_between(random, 0, 19);
    int world = rng_between(random, 0, NAMES - 1);
    int other = rng_between(random, 0, NAMES - 1);
    int number = rng_between(random, 1, 39);
    int used = sprintf(body, "{\"once\":\"%d\",\"op\":", rng_between(random, 0, 200));
    if (kind == 0)
        sprintf(body + used,
                "\"partition.configure\",\"history_ms\":%d,\"max_worlds\":%d,\"history_bytes\":%d}",
                100 * number, 3 + other, 9000 << world);
    else if (kind < 4)
        sprintf(body + used,
                "\"world.create\",\"world\":\"%d\",\"width\":40,\"height\":2,\"fill\":%d}", world,
                number);
    else if (kind < 8)
        sprintf(body + used,
                "\"world.fork\",\"world\":\"%d\",\"from\":\"%d\",\"ttl_ms\":%d,\"replace\":true}",
                world, other, 30 * number);
    else if (kind < 10)
        sprintf(body + used, "\"world.delete\",\"world\":\"%d\"}", world);
    else
        sprintf(body + used,
                "\"world.edit\",\"world\":\"%d\",\"changes\":[{\"do\":\"paint\",\"cells\":[[%d,0]],"
                "\"terrain\":%d}]}",
                world, number, kind);
}

static subject *from_checkpoint_of(const subject *original)
{
    yard_checkpoint taken = {0};
    yard_checkpoint read = {0};
    yard_archive bytes = {0};
    yard_fault fault;
    subject *joiner = create_subject();
    if (!yard_checkpoint_take(&original->replica, &taken) ||
        !yard_checkpoint_encode(&taken, &bytes))
        die("out of memory");
    yard_bytes stored = {(char *)bytes.items, bytes.count};
    assert_true(yard_checkpoint_decode(stored, SIZE_MAX, &read, &fault) &&
                yard_checkpoint_install(&read, &joiner->replica));
    yard_checkpoint_clear(&read);
    bytes.items[bytes.count / 2] ^= 1;
    assert_false(yard_checkpoint_decode(stored, SIZE_MAX, &read, &fault));
    yard_checkpoint_clear(&read);
    yard_checkpoint_clear(&taken);
    free(bytes.items);
    return joiner;
}

static void assert_same_versions(subject *a, subject *b, uint64_t now_ms)
{
    for (char name[] = "0"; name[0] < '0' + NAMES; name[0]++) {
        for (uint64_t at_ms = now_ms; at_ms > 0 && now_ms - at_ms < 5000; at_ms -= MS_PER_EDIT) {
            finding first = find(a, name, now_ms, at_ms);
            finding second = find(b, name, now_ms, at_ms);
            assert_int_equal(first.code, second.code);
            assert_int_equal(first.version_ms, second.version_ms);
            assert_true(yard_hash_equal(first.cells, second.cells));
        }
    }
}

static void a_replica_from_a_checkpoint_equals_one_that_was_always_there(NO_STATE)
{
    rng random = {1};
    char(*bodies)[BODY_SIZE] = must_allocate(EDITS + 1, BODY_SIZE);
    subject *veteran = create_subject();
    subject *joiner = create_subject();
    for (uint64_t edit = 1; edit <= EDITS; edit++) {
        random_edit(&random, bodies[edit]);
        uint64_t now_ms = edit * MS_PER_EDIT;
        assert_string_equal(apply(veteran, now_ms, bodies[edit]),
                            apply(joiner, now_ms, bodies[edit]));
        if (edit % 25 != 0)
            continue;
        destroy_subject(joiner);
        joiner = from_checkpoint_of(veteran);
        for (uint64_t again = joiner->replica.last.ms / MS_PER_EDIT + 1; again <= edit; again++)
            apply(joiner, again * MS_PER_EDIT, bodies[again]);
        assert_same_versions(veteran, joiner, now_ms);
    }
    assert_true(veteran->replica.settled.ms > 0);
    destroy_subject(veteran);
    destroy_subject(joiner);
    free(bodies);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(old_versions_last_for_the_history_time),
        cmocka_unit_test(a_world_lives_while_edits_renew_it),
        cmocka_unit_test(a_repeated_token_gets_the_first_outcome),
        cmocka_unit_test(a_replica_from_a_checkpoint_equals_one_that_was_always_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

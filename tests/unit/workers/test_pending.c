/* A replica with pending edits, against one that applies each as it comes. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/must.h"
#include "tests/support/rng.h"
#include "tests/support/unit.h"
#include "workers/replica/pending.h"

enum { EDITS = 300, WORLDS = 6, BODY_SIZE = 256 };

typedef struct {
    yard_replica prompt, lagging;
    char bodies[EDITS][BODY_SIZE];
    yard_entry entries[EDITS];
    yard_text outcomes[EDITS], scratch;
    size_t received, examined, applied;
    rng random;
} scene;

static const char *const worlds[WORLDS] = {"a", "b", "c", "d", "e", "f"};
static size_t decided, answered_beside_pending;

static const char *any_world(rng *random)
{
    return worlds[rng_between(random, 0, WORLDS - 1)];
}

static void write_body(scene *self, char *body)
{
    rng *random = &self->random;
    const char *world = any_world(random);
    int kind = rng_between(random, 0, 99);
    char *at = body + sprintf(body, "{ ");
    if (rng_percent(random, 20))
        at += sprintf(at, "\"once\":\"t\\\"%d\",", rng_between(random, 0, 30));
    if (kind < 2) {
        sprintf(at, "\"op\":\"partition.configure\",\"max_worlds\":%d}", kind ? 1000 : 4);
        return;
    }
    at += sprintf(at, "\"world\":\"%s\",", world);
    if (kind < 25 && rng_percent(random, 30))
        at += sprintf(at, "\"ttl_ms\":%d,", rng_between(random, 1, 3000));
    yard_id version = yard_replica_current(&self->prompt, world, 0).version;
    if (rng_percent(random, 15))
        at += sprintf(at, "\"if_version\":\"%d-0\",", (int)version.ms + rng_percent(random, 30));
    if (kind < 15)
        sprintf(at, "\"op\":\"world.create\",\"width\":9,\"height\":2,\"fill\":1}");
    else if (kind < 25)
        sprintf(at, "\"op\":\"world.fork\",\"from\":\"%s\",\"replace\":true}", any_world(random));
    else if (kind < 30)
        sprintf(at, "\"op\":\"world.delete\"}");
    else
        sprintf(at,
                "\"changes\":[{\"do\":\"paint\",\"rect\":[%d,0,1,1],\"terrain\":%d}],"
                "\"op\":\"world.edit\"}",
                rng_between(random, 0, 8), rng_between(random, 0, 260));
}

static void examine(scene *self)
{
    for (; self->examined < self->received; self->examined++) {
        const yard_entry *entry = &self->entries[self->examined];
        yard_footprint footprint = yard_footprint_of(entry);
        const yard_patience *patience =
            rng_percent(&self->random, 90) ? &(yard_patience){.is_short = true} : NULL;
        yard_examination result = yard_pending_examine(&self->lagging, entry, &footprint, patience,
                                                       false, &self->scratch);
        if (result == YARD_PENDING_UNEXAMINED)
            return;
        if (result == YARD_PENDING_DECIDED)
            assert_string_equal(yard_text_bytes(&self->scratch).at,
                                yard_text_bytes(&self->outcomes[self->examined]).at);
        decided += result == YARD_PENDING_DECIDED;
    }
}

static void receive(scene *self)
{
    size_t number = self->received++;
    write_body(self, self->bodies[number]);
    yard_entry *entry = &self->entries[number];
    *entry = (yard_entry){{100 * (number + 1), 0},
                          yard_bytes_of(any_world(&self->random)),
                          .body = yard_bytes_of(self->bodies[number])};
    yard_edit_apply(&self->prompt, entry, YARD_VERDICT_OWN, &self->outcomes[number],
                    &(yard_fault){0});
    yard_pending_receive(&self->lagging, entry->stream_id);
}

static void apply(scene *self)
{
    yard_edit_apply(&self->lagging, &self->entries[self->applied++], YARD_VERDICT_OWN,
                    &self->scratch, &(yard_fault){0});
    yard_pending_retire(&self->lagging);
    self->examined = self->examined > self->applied ? self->examined : self->applied;
}

static yard_id any_recent_id(scene *self)
{
    int32_t number = (int32_t)self->received - rng_between(&self->random, -1, 12);
    return (yard_id){100 * (uint64_t)yard_max(number, 1) + rng_percent(&self->random, 10), 0};
}

static void compare_lookups(scene *self)
{
    yard_entry job = {.stream_id = {100 * self->received + 50, 0}};
    yard_id at = any_recent_id(self);
    yard_lookup lookup = {any_world(&self->random),
                          &job,
                          rng_percent(&self->random, 25) ? &at : NULL,
                          rng_percent(&self->random, 40) ? any_recent_id(self) : (yard_id){0},
                          {0, 0}};
    yard_world found[2] = {{0}, {0}};
    yard_fault faults[2] = {{0}, {0}};
    yard_lookup_result truth = yard_replica_look_up(&self->prompt, &lookup, &found[0], &faults[0]);
    lookup.horizon = yard_replica_horizon(&self->lagging);
    yard_lookup_result result =
        yard_replica_look_up(&self->lagging, &lookup, &found[1], &faults[1]);
    assert_int_equal(yard_replica_must_wait(&self->lagging, &lookup),
                     result == YARD_LOOKUP_MUST_WAIT);
    if (result == YARD_LOOKUP_MUST_WAIT) {
        assert_true(self->applied < self->received);
    } else {
        answered_beside_pending += self->applied < self->received;
        assert_int_equal(result, truth);
        assert_int_equal(faults[0].code, faults[1].code);
        assert_int_equal(found[0].version.ms, found[1].version.ms);
        assert_int_equal(found[0].ttl_ms, found[1].ttl_ms);
        assert_true(!found[0].snapshot || yard_hash_equal(yard_snapshot_hash(found[0].snapshot),
                                                          yard_snapshot_hash(found[1].snapshot)));
    }
    yard_snapshot_release(found[0].snapshot);
    yard_snapshot_release(found[1].snapshot);
}

static void compare_list(scene *self)
{
    uint64_t now_ms = 100 * self->received + (uint64_t)rng_between(&self->random, 0, 2000);
    int32_t cursor = rng_between(&self->random, 0, WORLDS - 1);
    yard_world_list listed = {0};
    assert_true(yard_replica_list(&self->prompt, "", worlds[cursor], 3, now_ms, &listed));
    size_t count = 0;
    for (int32_t i = cursor + 1; i < WORLDS && count < 3; i++) {
        if (!yard_replica_current(&self->prompt, worlds[i], now_ms).snapshot)
            continue;
        assert_true(count < listed.count);
        assert_string_equal(listed.items[count++].name.text, worlds[i]);
    }
    assert_int_equal(listed.count, count);
    yard_world_list_clear(&listed);
}

static void pending_edits_change_no_outcome_or_answer(NO_STATE)
{
    for (uint64_t seed = 1; seed <= 60; seed++) {
        scene *self = must_allocate(1, sizeof *self);
        self->random = (rng){seed};
        yard_replica_init(&self->prompt);
        yard_replica_init(&self->lagging);
        while (self->received < EDITS) {
            if (self->received - self->applied > (size_t)rng_between(&self->random, 0, 40))
                apply(self);
            else
                receive(self);
            examine(self);
            for (int i = 0; i < 4; i++)
                compare_lookups(self);
            compare_list(self);
        }
        yard_pending_clear(&self->lagging);
        yard_replica_destroy(&self->prompt);
        yard_replica_destroy(&self->lagging);
        for (size_t i = 0; i < EDITS; i++)
            yard_text_free(&self->outcomes[i]);
        yard_text_free(&self->scratch);
        free(self);
    }
    assert_true(decided > 1000 && answered_beside_pending > 10000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(pending_edits_change_no_outcome_or_answer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

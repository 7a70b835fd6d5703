/* The engine's typed edits and faults, against the same requests in JSON. */
#include <stdlib.h>

#include "tests/support/unit.h"
#include "workers/engine/engine.h"

#define SMALL "{\"op\":\"partition.configure\",\"max_side\":2}"

static const struct row {
    const char *name, *world;
    const char *changes, *grid, *before;
    yard_absolute_cell origin;
    const char *expected; /* in the reply */
} rows[] = {
    {"plain", "w", .expected = "\"version\":\"1-0\""},
    {"hexes and changes", "w", "[{\"do\":\"area\",\"name\":\"a\",\"cells\":[[-3,5]],\"cost\":2}]",
     "even-q", .origin = {-3, 5}, "\"ok\""},
    {"bad name", "a b", .expected = "world: expected a name"},
    {"far origin", "w", .origin = {1 << 29, 0}, "origin: expected coordinates"},
    {"over the limit", "w", .before = SMALL, .expected = "width: over the limit of 2"},
    {"unreadable change", "w", "[{\"do\":\"remove\"}]", .expected = "changes[0].name: missing"},
    {"impossible change", "w", "[{\"do\":\"remove\",\"name\":\"a\"}]", .expected = "there is no"},
};

static void loading_equals_sending_the_request(void **state)
{
    const struct row *row = *state;
    uint8_t terrain[] = {1, 0, 2, 3, 1, 1};
    yard_map map = {3,
                    2,
                    1,
                    terrain,
                    row->grid,
                    row->origin,
                    YARD_UNIT_FRAME,
                    .changes = row->changes ? json_loads(row->changes, 0, NULL) : NULL};
    yard_engine *typed = yard_engine_create((yard_cache_options){0});
    yard_engine *sent = yard_engine_create((yard_cache_options){0});
    if (row->before)
        assert_true(yard_engine_edit(typed, row->before, NULL, 0).ok &&
                    yard_engine_edit(sent, row->before, NULL, 0).ok);
    json_t *request = yard_map_request(&map, row->world);
    char *body = json_dumps(request, 0);
    yard_engine_reply reply = yard_engine_load(typed, row->world, &map);
    assert_contains(reply.json, row->expected);
    assert_string_equal(reply.json, yard_engine_edit(sent, body, terrain, sizeof terrain).json);

    yard_snapshot *worlds[] = {yard_engine_world(typed, "w"), yard_engine_world(sent, "w")};
    assert_int_equal(worlds[0] != NULL, reply.ok);
    if (worlds[0])
        assert_true(yard_hash_equal(yard_snapshot_hash(worlds[0]), yard_snapshot_hash(worlds[1])));
    else
        assert_contains(reply.fault->message, row->expected);
    yard_snapshot_release(worlds[0]);
    yard_snapshot_release(worlds[1]);
    free(body);
    json_decref(request);
    json_decref(map.changes);
    yard_engine_destroy(typed);
    yard_engine_destroy(sent);
}

static void a_repeated_token_gives_the_first_fault(NO_STATE)
{
    yard_engine *engine = yard_engine_create((yard_cache_options){0});
    yard_engine_edit(engine, "{\"op\":\"world.delete\",\"world\":\"a\",\"once\":\"t\"}", NULL, 0);
    yard_engine_edit(engine, "not JSON", NULL, 0);
    yard_engine_reply reply = yard_engine_edit(
        engine, "{\"op\":\"world.delete\",\"world\":\"b\",\"once\":\"t\"}", NULL, 0);
    assert_int_equal(reply.fault->code, YARD_UNKNOWN_WORLD);
    assert_string_equal(reply.fault->message, "world: there is no world \"a\"");
    yard_engine_destroy(engine);
}

int main(void)
{
    enum { ROWS = sizeof rows / sizeof *rows };
    struct CMUnitTest tests[1 + ROWS] = {cmocka_unit_test(a_repeated_token_gives_the_first_fault)};
    for (size_t i = 0; i < ROWS; i++)
        tests[1 + i] = row_test(loading_equals_sending_the_request, rows[i]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

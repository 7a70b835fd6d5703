/* An exported world is the same world, and a file that was exported once opens for ever. */
#include <stdlib.h>

#include "tests/support/unit.h"
#include "workers/engine/engine.h"
#include "workers/replica/export.h"

static yard_hash hash_once_loaded(const yard_map *map)
{
    yard_engine *engine = yard_engine_create((yard_cache_options){.budget_bytes = 1 << 20});
    assert_true(yard_engine_load(engine, "copy", map).ok);
    yard_snapshot *world = yard_engine_world(engine, "copy");
    yard_hash hash = yard_snapshot_hash(world);
    yard_snapshot_release(world);
    yard_engine_destroy(engine);
    return hash;
}

static void it_has_the_same_hash(NO_STATE)
{
    const char *create =
        "{\"op\":\"world.create\",\"world\":\"w\",\"width\":70,\"height\":40,\"fill\":3,"
        "\"cell_size\":0.3,\"offset\":[-1.7,2e6],"
        "\"origin\":[-5,7],\"grid\":\"even-r\",\"changes\":["
        "{\"do\":\"profile\",\"name\":\"default\",\"size\":2,\"costs\":{\"3\":9}},"
        "{\"do\":\"area\",\"name\":\"z\",\"circle\":[30,30,9],\"cost\":2,\"only\":[\"red\"]},"
        "{\"do\":\"area\",\"name\":\"a\",\"rect\":[20,20,9,9],\"block\":true,\"breach_cost\":4},"
        "{\"do\":\"area\",\"name\":\"layer\",\"rect\":[25,20,3,2],\"penalty\":\"data\"},"
        "{\"do\":\"fence\",\"name\":\"f\",\"edges\":[[[1,9],[2,9]]],\"opaque\":true},"
        "{\"do\":\"link\",\"name\":\"l\",\"from\":[0,8],\"to\":[60,40],\"cost\":0.25},"
        "{\"do\":\"switch\",\"name\":\"f\",\"active\":false}]}";
    yard_engine *engine = yard_engine_create((yard_cache_options){.budget_bytes = 1 << 20});
    assert_true(yard_engine_edit(engine, create, "\1\2\3\4\5\6", 6).ok);
    yard_named_world world = {{"w"}, {yard_engine_world(engine, "w"), .version = {1, 0}}};
    yard_hash hash = yard_snapshot_hash(world.world.snapshot);
    yard_archive file = {0};
    assert_true(yard_export_encode(&world, &file));
    yard_snapshot_release(world.world.snapshot);
    yard_engine_destroy(engine);

    yard_map map = {.exported = (char *)file.items, .exported_size = file.count};
    assert_true(yard_hash_equal(hash_once_loaded(&map), hash));
    free(file.items);
}

static void the_fixtures_keep_their_hashes(NO_STATE)
{
    static const struct {
        const char *file;
        uint64_t hash;
    } fixtures[] = {{FIXTURES "/exported-2.pathyard", 0x4819768247b08c11},
                    {FIXTURES "/exported-4.pathyard", 0xdc0a8a4a39204f6a}};
    for (size_t i = 0; i < YARD_COUNT_OF(fixtures); i++) {
        yard_map map;
        yard_map_error error;
        assert_true(yard_map_read(fixtures[i].file, (yard_map_flags){0}, &map, &error));
        assert_int_equal(hash_once_loaded(&map).low, fixtures[i].hash);
        yard_map_free(&map);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_has_the_same_hash),
                                       cmocka_unit_test(the_fixtures_keep_their_hashes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* An edit's work, as it is counted beforehand and as doing it adds up. */
#include "maps/world/snapshot.h"
#include "maps/world/tally.h"
#include "tests/support/must.h"
#include "tests/support/rng.h"
#include "tests/support/unit.h"

enum { MAX_CHANGES = 24, POINTS = 6, NAMES = 5, BYTES_PER_FEATURE = 1024 };

typedef struct {
    yard_change changes[MAX_CHANGES];
    yard_feature features[MAX_CHANGES];
    yard_absolute_cell points[MAX_CHANGES][POINTS];
    size_t count;
} random_edit;

static const char *const names[NAMES] = {"a", "b", "c", "d", "e"};

/* `exists` is by name, and is kept up to date. */
static void make_edit(yard_rect bounds, bool exists[NAMES], rng *random, random_edit *edit)
{
    yard_rect around = yard_rect_grown(bounds, 20);
    edit->count = (size_t)rng_between(random, 1, MAX_CHANGES);
    for (size_t i = 0; i < edit->count; i++) {
        int32_t name = rng_between(random, 0, NAMES - 1);
        yard_feature *feature = &edit->features[i];
        yard_change *change = &edit->changes[i];
        *feature = (yard_feature){.name = names[name]};
        *change = (yard_change){.action = YARD_PLACE, .feature = feature};
        if (exists[name] && rng_percent(random, 50)) {
            exists[name] = rng_percent(random, 70);
            change->action = exists[name] ? YARD_SWITCH : YARD_REMOVE;
            feature->traits.is_off = exists[name] && rng_percent(random, 50);
            continue;
        }
        yard_absolute_cell *points = edit->points[i];
        for (int point = 0; point < POINTS; point++)
            points[point] = rng_cell(random, around);
        feature->traits.kind =
            rng_percent(random, 60) ? YARD_AREA : (uint32_t)rng_between(random, 1, 3);
        exists[name] |= feature->traits.kind != YARD_PROFILE;
        if (feature->traits.kind == YARD_AREA) {
            change->shape = (yard_shape){
                (yard_shape_kind)rng_between(random, YARD_SHAPE_RECT, YARD_SHAPE_POLYGON),
                {points[0].x, points[0].y, rng_between(random, 0, bounds.width),
                 rng_between(random, 0, bounds.height)},
                points[1],
                rng_between(random, 0, 150),
                points,
                POINTS,
                NULL};
        } else if (feature->traits.kind == YARD_FENCE) {
            points[2] = points[0]; /* so that a tile may have two axes */
            for (int point = 0; point < POINTS; point += 2) {
                int32_t across = rng_percent(random, 50);
                points[point + 1] =
                    (yard_absolute_cell){points[point].x + across, points[point].y + 1 - across};
            }
            change->shape = (yard_shape){YARD_SHAPE_CELLS, .points = points, .point_count = POINTS};
        } else if (feature->traits.kind == YARD_LINK) {
            feature->traits.link.from = feature->traits.link.to = rng_cell(random, bounds);
        } else {
            feature->traits.profile.size = 1;
        }
    }
}

static void the_tally_is_the_work_that_is_done(NO_STATE)
{
    rng random = {1};
    for (int round = 0; round < 60; round++) {
        yard_rect bounds = {-7, 40, rng_between(&random, 1, 700), rng_between(&random, 1, 700)};
        yard_grid grid = round % 3 ? YARD_GRID_SQUARE : (yard_grid)rng_between(&random, 1, 4);
        yard_snapshot *world;
        MUST(yard_snapshot_create((yard_world_spec){bounds, grid, .fill = 1}, &world));
        bool exists[NAMES] = {0};
        for (int step = 0; step < 6; step++) {
            random_edit edit;
            make_edit(bounds, exists, &random, &edit);
            uint64_t work;
            assert_true(yard_tally_work(&world->layers, edit.changes, edit.count, UINT64_MAX,
                                        &(yard_pace){0}, &work));
            yard_snapshot *next;
            MUST(yard_snapshot_edit(world, edit.changes, edit.count, &next, NULL));
            assert_int_equal(work, yard_snapshot_added_bytes(next) - sizeof *next -
                                       edit.count * BYTES_PER_FEATURE);
            yard_snapshot_release(world);
            world = next;
        }
        yard_snapshot_release(world);
    }
}

static bool count_check(void *checks)
{
    ++*(size_t *)checks;
    return false;
}

static bool stop_at_once(void *context)
{
    (void)context;
    return true;
}

static void an_oversized_edit_is_refused_before_the_work(NO_STATE)
{
    enum { SIDE = 1024, SWITCHES = 40000 };
    static yard_change changes[SWITCHES];
    const yard_feature area = {.name = "all"};
    const yard_feature missing = {.name = "missing"};
    yard_rect bounds = {0, 0, SIDE, SIDE};
    yard_snapshot *plain;
    yard_snapshot *world;
    yard_snapshot *next;
    MUST(yard_snapshot_create((yard_world_spec){bounds, YARD_GRID_SQUARE, .fill = 1}, &plain));
    yard_change place = {{YARD_SHAPE_RECT, .rect = bounds}, .action = YARD_PLACE, .feature = &area};
    MUST(yard_snapshot_edit(plain, &place, 1, &world, NULL));
    for (size_t i = 0; i < SWITCHES; i++)
        changes[i] = (yard_change){.action = YARD_SWITCH, .feature = &area};

    /* Stop checks are in proportion to the work. */
    size_t for_some = 0;
    size_t for_all = 0;
    MUST(yard_snapshot_edit_until(world, changes, SWITCHES / 40,
                                  (yard_stop){count_check, &for_some}, &next, NULL));
    yard_snapshot_release(next);
    assert_int_equal(yard_snapshot_edit_until(world, changes, SWITCHES,
                                              (yard_stop){count_check, &for_all}, &next, NULL),
                     YARD_ERR_TOO_LARGE);
    assert_in_range(for_all, 1, for_some);

    /* An earlier fault is still the one that is reported. */
    yard_edit_error error;
    changes[300].feature = &missing;
    assert_int_equal(yard_snapshot_edit(world, changes, SWITCHES, &next, &error), YARD_ERR_INVALID);
    assert_int_equal(error.change, 300);

    yard_stop stop = {stop_at_once, NULL};
    assert_int_equal(yard_snapshot_edit_until(world, changes, 9, stop, &next, NULL), YARD_STOPPED);
    assert_int_equal(yard_snapshot_edit_until(plain, &place, 1, stop, &next, NULL), YARD_STOPPED);
    place.action = YARD_PAINT;
    assert_int_equal(yard_snapshot_edit_until(plain, &place, 1, stop, &next, NULL), YARD_STOPPED);
    yard_snapshot_release(plain);
    yard_snapshot_release(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tally_is_the_work_that_is_done),
        cmocka_unit_test(an_oversized_edit_is_refused_before_the_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

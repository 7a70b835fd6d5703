/* Every kind of job is stopped at each of many checks, and its engine must then give the same
 * answer as one that was never disturbed. The sanitizers find what a stop leaks. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "maps/base/meter.h"
#include "tests/support/rng.h"
#include "tests/support/unit.h"
#include "workers/engine/engine.h"
#include "workers/jobs/op.h"

enum { WIDTH = 130, HEIGHT = 70, COLD_STOPS = 4, MAX_ATTEMPTS = 100000 };
enum { LINKS = 12, MANY_LINKS = 120 }; /* the second gives the link graph several clusters */

static _Thread_local long checks_left, checks_made;
static _Thread_local long allocations_left = -1;
static _Thread_local bool was_refused;

/* As in a worker, a job whose allocation is refused is stopped at its next check. */
static bool refuses_allocation(void)
{
    bool refuses = allocations_left-- == 0;
    was_refused |= refuses;
    return refuses;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for --wrap */
bool __real_yard_job_should_stop(void *context);
bool __wrap_yard_job_should_stop(void *context);
void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void *__wrap_realloc(void *block, size_t size);

void *__wrap_malloc(size_t size)
{
    return refuses_allocation() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return refuses_allocation() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t size)
{
    return refuses_allocation() ? NULL : __real_realloc(block, size);
}

/* It also makes the next charge of any size a check, so that a small world reaches them all. */
bool __wrap_yard_job_should_stop(void *context)
{
    yard_unchecked_ns = YARD_NS_PER_STOP_CHECK;
    checks_made++;
    if (checks_left-- == 0 || was_refused)
        ((yard_job *)context)->is_cancelled = true;
    return __real_yard_job_should_stop(context);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#define SIZED(digits) "{\"at\":[2,2],\"to\":[128.5,68.5],\"radius\":0." digits "},"
#define SIX_SIZES(d) SIZED(d "1") SIZED(d "2") SIZED(d "3") SIZED(d "4") SIZED(d "5") SIZED(d "6")
#define FAR "\"queries\":[{\"from\":[1,1],\"to\":[128,68]}]"
#define PATH "\"op\":\"path\"," FAR
#define FIELD "\"op\":\"field\",\"queries\":[{\"to\":[1,1]}]"
#define HALL                                                                                       \
    "\"changes\":[{\"do\":\"area\",\"name\":\"hall\",\"rect\":[124,63,3,3],\"block\":true}]"
#define BIASED "\"to_any\":[[128,68],[3,3]],\"bias\":[0.5,900]"
#define THREATS "\"away_from\":[[1,0],[1,1],[0,1]]"
#define MATRIX                                                                                     \
    "\"op\":\"matrix\",\"sources\":[[1,1],[2,2],[128,68]],\"targets\":[[128,68],[127,67],[2,1]]"

static const struct row {
    const char *name, *job;
    bool is_uneven, has_links, has_many_links, has_floors;
} rows[] = {
    {"fast path", .job = PATH},
    {"fast path by links", PATH, .is_uneven = true, .has_links = true},
    {"fast path by many links", PATH, .has_links = true, .has_many_links = true},
    {"fast path by many near links", PATH, .is_uneven = true, .has_links = true,
     .has_many_links = true},
    {"path to any",
     "\"op\":\"path\",\"queries\":[{\"from\":[1,1],\"within\":5,\"to_any\":[[128,68],[90,9]]}]",
     .is_uneven = true},
    {"path to an area", "\"op\":\"path\",\"queries\":[{\"from\":[1,1],\"to_area\":\"hall\"}]," HALL,
     .has_links = true},
    {"path into sight",
     "\"op\":\"path\",\"queries\":[{\"from\":[1,1],\"within\":9,\"sight\":true," BIASED "}]",
     .is_uneven = true},
    {"field to an area",
     .job = "\"op\":\"field\",\"queries\":[{\"to_area\":\"hall\",\"within\":3}]," HALL},
    {"biased field", .job = "\"op\":\"field\",\"queries\":[{" BIASED "}]"},
    {"formation at an area", .job = "\"op\":\"formation\",\"to_area\":\"hall\",\"units\":[{\"at\":["
                                    "1,1]},{\"at\":[2,2]}]," HALL},
    {"jump points", .job = PATH ",\"mode\":\"exact\""},
    {"fast sweeping", PATH ",\"mode\":\"exact\"", .is_uneven = true},
    {"jump points by links", PATH ",\"mode\":\"exact\"", .has_links = true},
    {"fast sweeping by links", PATH ",\"mode\":\"exact\"", .is_uneven = true, .has_links = true},
    {"any angle by links", PATH ",\"mode\":\"any_angle\"", .has_links = true},
    {"any angle", .job = PATH ",\"mode\":\"any_angle\",\"turn_radius\":1"},
    {"any angle for a disc",
     .job = PATH ",\"mode\":\"any_angle\",\"changes\":[{\"do\":\"profile\",\"name\":\"default\","
                 "\"radius\":0.7}]"},
    {"smoothing", .job = PATH ",\"output\":\"smooth\",\"turn_radius\":2"},
    {"waypoints between positions",
     .job = "\"op\":\"path\",\"coordinates\":\"world\",\"output\":\"waypoints\",\"queries\":[{"
            "\"from\":[1.2,1.7],\"to_any\":[[NaN,0],[128.1,68.9]]}]"},
    {"field in world coordinates",
     .job = "\"op\":\"field\",\"coordinates\":\"world\",\"format\":\"cost\",\"region\":[0.5,0.5,99,"
            "60],\"queries\":[{\"to\":[1.2,1.7]}]"},
    {"field near true positions",
     .job =
         "\"op\":\"field\",\"coordinates\":\"world\",\"format\":\"cost\",\"queries\":[{\"within\":"
         "0.1,\"to_any\":[[0.1,3.2],[3.2,0.1]]}],\"changes\":[{\"do\":\"profile\",\"name\":"
         "\"default\",\"size\":2}]"},
    {"formation at positions",
     .job = "\"op\":\"formation\",\"coordinates\":\"world\",\"to\":[128.1,68.9],\"units\":[{\"at\":"
            "[1.2,1.7]},{\"at\":[0.6,0.6],\"size\":2}]"},
    {"variation", .job = PATH ",\"variation\":3"},
    {"turns", PATH ",\"mode\":\"exact\",\"turn_cost\":2", .has_links = true},
    {"escape", .job = "\"op\":\"path\",\"escape\":true,\"partial\":true,\"queries\":[{\"from\":[64,"
                      "34],\"to\":[65,35]}]"},
    {"what if", PATH ",\"changes\":[{\"do\":\"paint\",\"rect\":[20,20,9,30],\"terrain\":0}]",
     .has_links = true},
    {"one turn",
     .job = PATH
     ",\"one_turn\":true,\"changes\":[{\"do\":\"area\",\"name\":\"z\",\"stop\":true,\"rect\":[20,0,"
     "2,60]},{\"do\":\"area\",\"name\":\"y\",\"stop\":true,\"cells\":[[1,1]]}]"},
    {"breach", .job = PATH
               ",\"changes\":[{\"do\":\"profile\",\"name\":\"default\",\"breach\":true},{\"do\":"
               "\"area\",\"name\":\"a\",\"block\":true,\"breach_cost\":0,\"rect\":[20,0,1,70]}]"},
    {"flight", .job = "\"op\":\"path\",\"queries\":[{\"from\":[0,0]," THREATS ",\"distance\":9}]"},
    {"flee field",
     "\"op\":\"field\",\"partial\":true,\"queries\":[{" THREATS
     ",\"distance\":9},{\"away_from\":[60,31],\"distance\":4}]",
     .has_links = true},
    {"fast field", .job = FIELD},
    {"field by links", FIELD ",\"format\":\"cost\"", .has_links = true},
    {"field by many links", FIELD, .has_links = true, .has_many_links = true},
    {"field's values", .job = FIELD ",\"at\":[[128,68],[70,3],[2,2]]"},
    {"exact field", FIELD ",\"mode\":\"exact\",\"partial\":true", .is_uneven = true},
    {"exact field by links", FIELD ",\"mode\":\"exact\"", .has_links = true},
    {"headings", .job = FIELD ",\"format\":\"heading\""},
    {"headings of a region", .job = FIELD ",\"format\":\"heading\",\"region\":[90,40,20,20]"},
    {"headings by links", FIELD ",\"format\":\"heading\"", .has_links = true},
    {"field over floors", FIELD ",\"floor\":1", .has_links = true, .has_floors = true},
    {"headings over floors", FIELD ",\"floor\":1,\"format\":\"heading\"", .has_floors = true},
    {"partial field over floors",
     "\"op\":\"field\",\"partial\":true,\"queries\":[{\"to\":[9,3,1]},{\"to\":[1,1,2]}]",
     .has_floors = true},
    {"flee field over floors",
     "\"op\":\"field\",\"partial\":true,\"floor\":1,\"queries\":[{" THREATS ",\"distance\":20}]",
     .has_floors = true},
    {"matrix", MATRIX, .is_uneven = true, .has_links = true},
    {"matrix by many links", MATRIX, .has_links = true, .has_many_links = true},
    {"exact matrix", .job = MATRIX ",\"mode\":\"exact\""},
    {"regions", "\"op\":\"regions\",\"at\":[[1,1],[64,34]]", .has_links = true},
    {"terrain", "\"op\":\"terrain\",\"costs\":true,\"portals\":true", .is_uneven = true},
    {"range", "\"op\":\"range\",\"queries\":[{\"from\":[1,1],\"max_cost\":30}]", .has_links = true},
    {"diff",
     "\"op\":\"diff\",\"since\":\"2-0\",\"changes\":[{\"do\":\"profile\",\"name\":\"default\","
     "\"radius\":0.7,\"wall_margin\":1}]",
     .has_links = true},
    {"nearest",
     .job = "\"op\":\"nearest\",\"queries\":[{\"at\":[64,34],\"reachable_from\":[1,1]}]"},
    {"random", .job = "\"op\":\"random\",\"queries\":[{\"from\":[60,30]}]"},
    {"check", .job = "\"op\":\"check\",\"queries\":[{\"path\":[[1,1],[3,1],[3,3]]}]"},
    {"check of points", .job = "\"op\":\"check\",\"coordinates\":\"world\",\"queries\":[{\"path\":["
                               "[1.2,0.2],[3.5,1.5],[3.9,3.1]]}]"},
    {"path between true positions",
     "\"op\":\"path\",\"coordinates\":\"world\",\"changes\":[{\"do\":\"profile\",\"name\":"
     "\"default\",\"size\":2}],"
     "\"queries\":[{\"from\":[0.1,0.2],\"to\":[128.3,68.9],\"within\":2.5}]",
     .has_links = true},
    {"formation",
     .job = "\"op\":\"formation\",\"to\":[128,68],\"units\":[{\"at\":[1,1]},{\"at\":[2,2]}]"},
    {"formation on uneven floors",
     .job = "\"op\":\"formation\",\"to\":[128,68,1],\"units\":[{\"at\":[1,1]},{\"at\":[2,2]},{"
            "\"at\":[1,3]}]",
     .is_uneven = true, .has_floors = true},
    {"steer", .job = "\"op\":\"steer\",\"agents\":[{\"at\":[1.5,1.5],\"to\":[128.5,68.5]},{\"at\":["
                     "2.2,1.5]},{\"at\":[64.5,34.5]}]"},
    {"steer round a guard",
     .job = "\"op\":\"steer\",\"agents\":[{\"at\":[1.5,1.5],\"to\":[128.5,68.5]},{\"at\":[3,3],"
            "\"max_speed\":0},{\"at\":[5,5],\"to\":[1,1],\"radius\":0.9}]",
     .is_uneven = true, .has_links = true},
    {"steer to slots",
     .job = "\"op\":\"steer\",\"within\":1,\"agents\":[{\"at\":[1,1],\"to\":[4,4],\"hold\":true},{"
            "\"at\":[2,1],\"to\":[4,4],\"hold\":true},{\"at\":[1,2],\"to\":[4,4],\"hold\":true},{"
            "\"at\":[1,3],\"to\":[4,4],\"hold\":true},{\"at\":[4,4],\"max_speed\":0}]"},
    {"steer past each other by a wall",
     .job = "\"op\":\"steer\",\"agents\":[{\"at\":[0.5,0.5],\"to\":[4.5,0.5]},{\"at\":[1.5,0.5],"
            "\"to\":[0.5,0.5]},{\"at\":[2.5,0.5]}]"},
    {"steer with many radii", .job = "\"op\":\"steer\",\"agents\":[" SIX_SIZES("2") SIX_SIZES("3")
                                  SIX_SIZES("4") "{\"at\":[123,63],\"max_speed\":0,\"radius\":7}]"},
    {"steer that is stuck", .job = "\"op\":\"steer\",\"agents\":[{\"at\":[1.5,1.5],\"to\":[128.5,"
                                   "68.5]},{\"at\":[123,63],\"max_speed\":0,\"radius\":7}]"},
};

static void edit(yard_engine *engine, const char *change)
{
    char body[256];
    snprintf(body, sizeof body, "{\"op\":\"world.edit\",\"world\":\"w\",\"changes\":[%s]}", change);
    assert_true(yard_engine_edit(engine, body, NULL, 0).ok);
}

/* Replaces the world with two floors of this terrain, joined by a ramp, under an empty one. */
static void stack_floors(yard_engine *engine, const uint8_t *terrain)
{
    uint8_t floors[3][WIDTH * HEIGHT] = {0};
    for (int floor = 0; floor < 2; floor++)
        memcpy(floors[floor], terrain, sizeof floors[floor]);
    char body[128];
    snprintf(body, sizeof body,
             "{\"op\":\"world.create\",\"world\":\"w\",\"replace\":true,\"width\":%d,\"height\":%d,"
             "\"floors\":3}",
             WIDTH, HEIGHT);
    assert_true(yard_engine_edit(engine, body, floors, sizeof floors).ok);
    edit(engine, "{\"do\":\"ramp\",\"name\":\"r\",\"edges\":[[[4,2,0],[5,2,1]],[[4,3,0],[5,3,1]],[["
                 "4,4,0],[5,4,1]]]}");
}

/* Clutter with two clear corners, and a block in the middle that has one free cell. */
static yard_engine *create(const struct row *row)
{
    rng random = {16};
    uint8_t terrain[HEIGHT][WIDTH];
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            bool is_clear = (x < 8 && y < 8) || (x > 120 && y > 60);
            bool is_wall = !is_clear && rng_percent(&random, 12);
            terrain[y][x] = is_wall ? 0 : (uint8_t)rng_between(&random, 1, row->is_uneven ? 5 : 1);
        }
    }
    yard_engine *engine = yard_engine_create((yard_cache_options){.budget_bytes = 64 << 20});
    assert_true(yard_engine_load(engine, "w",
                                 &(yard_map){.width = WIDTH,
                                             .height = HEIGHT,
                                             .terrain = terrain[0],
                                             .frame = YARD_UNIT_FRAME})
                    .ok);
    if (row->has_floors)
        stack_floors(engine, terrain[0]);
    edit(engine, "{\"do\":\"paint\",\"rect\":[58,28,12,12],\"terrain\":0},{\"do\":\"paint\","
                 "\"cells\":[[60,30]],\"terrain\":1}");
    for (int i = 0; row->has_links && i < (row->has_many_links ? MANY_LINKS : LINKS); i++) {
        yard_absolute_cell from =
            i ? rng_cell(&random, (yard_rect){0, 0, WIDTH, HEIGHT}) : (yard_absolute_cell){60, 30};
        yard_absolute_cell to = rng_cell(&random, (yard_rect){0, 0, WIDTH, HEIGHT});
        char link[160];
        snprintf(link, sizeof link,
                 "{\"do\":\"link\",\"name\":\"l%d\",\"from\":[%d,%d],\"to\":[%d,%d],\"cost\":%d,"
                 "\"both_ways\":%s}",
                 i, from.x, from.y, to.x, to.y, i % 3, i < LINKS ? "true" : "false");
        edit(engine, link);
    }
    if (row->has_links)
        edit(engine, "{\"do\":\"area\",\"name\":\"g\",\"rect\":[100,0,2,70],\"block\":true,"
                     "\"gate\":true},{\"do\":\"switch\",\"name\":\"g\",\"active\":false}");
    return engine;
}

/* Of the reply and any stored field; zero if the job was stopped after these checks. */
static yard_hash ask(yard_engine *engine, const struct row *row, long checks)
{
    char body[2048];
    snprintf(body, sizeof body, "{\"world\":\"w\",%s}", row->job);
    checks_left = checks;
    checks_made = 0;
    yard_unchecked_ns = YARD_NS_PER_STOP_CHECK;
    was_refused = false;
    yard_engine_reply reply = yard_engine_job(engine, body);
    allocations_left = -1;
    if (!reply.ok && was_refused)
        return (yard_hash){0, 0};
    if (!reply.ok) {
        assert_contains(reply.json, "\"expired\"");
        assert_in_range(checks, 0, checks_made - 1);
        return (yard_hash){0, 0};
    }
    /* The count of cache hits is the one thing that may differ. */
    const char *hits = strstr(reply.json, "\"cache_hits\"");
    yard_hash hash = yard_hash_of(reply.json, hits ? (size_t)(hits - reply.json) : reply.size);
    size_t size;
    const void *field = yard_engine_field(engine, NULL, &size);
    return field ? yard_hash_extend(hash, field, size) : hash;
}

static bool is_stopped(yard_hash answer)
{
    return yard_hash_equal(answer, (yard_hash){0, 0});
}

/* Each attempt is allowed a few more checks than the last, so the stops move through the build and
 * then through the query. */
static void stop_until_answered(yard_engine *engine, const struct row *row, yard_hash expected,
                                rng *random)
{
    yard_hash answer = ask(engine, row, 0);
    assert_true(is_stopped(answer));
    for (long checks = 1; is_stopped(answer);
         checks += rng_between(random, 1, 1 + (int32_t)checks / 8))
        answer = ask(engine, row, checks);
    assert_true(yard_hash_equal(answer, expected));
    assert_true(yard_hash_equal(ask(engine, row, -1), expected));
}

/* Likewise, with one allocation refused in each attempt. */
static void refuse_until_answered(yard_engine *engine, const struct row *row, yard_hash expected,
                                  rng *random)
{
    allocations_left = 0;
    yard_hash answer = ask(engine, row, -1);
    assert_true(is_stopped(answer));
    for (int32_t allowed = 1; is_stopped(answer);
         allowed += rng_between(random, 0, 1 + allowed / 16)) {
        allocations_left = allowed;
        answer = ask(engine, row, -1);
    }
    assert_true(yard_hash_equal(answer, expected));
    assert_true(yard_hash_equal(ask(engine, row, -1), expected));
}

static void stops_change_no_answer(void **state)
{
    const struct row *row = *state;
    rng random = {1};
    yard_engine *calm = create(row);
    yard_hash expected = ask(calm, row, -1);
    long all_checks = checks_made;
    for (int i = 0; i < COLD_STOPS; i++) {
        yard_engine *engine = create(row);
        yard_hash answer = ask(engine, row, rng_between(&random, 0, (int32_t)all_checks - 1));
        assert_true(is_stopped(answer) || yard_hash_equal(answer, expected));
        /* Half are destroyed with their builds unfinished. */
        assert_true(i % 2 || yard_hash_equal(ask(engine, row, -1), expected));
        yard_engine_destroy(engine);
    }
    yard_engine *engine = create(row);
    yard_engine *starved = create(row);
    stop_until_answered(engine, row, expected, &random);
    refuse_until_answered(starved, row, expected, &random);
    const char *change = "{\"do\":\"paint\",\"rect\":[28,10,8,40],\"terrain\":1}";
    edit(calm, change);
    edit(engine, change);
    edit(starved, change);
    expected = ask(calm, row, -1);
    stop_until_answered(engine, row, expected, &random);
    refuse_until_answered(starved, row, expected, &random);
    yard_engine_destroy(starved);
    yard_engine_destroy(engine);
    yard_engine_destroy(calm);
}

static void jobs_that_are_too_short_finish_a_build_between_them(NO_STATE)
{
    enum { CHECKS = 4 };
    const struct row row = {"", "\"op\":\"terrain\",\"portals\":true,\"region\":[1,1,1,1]",
                            .has_links = true};
    yard_engine *calm = create(&row);
    yard_engine *engine = create(&row);
    yard_hash answer = {0, 0};
    int attempts = 0;
    for (; is_stopped(answer) && attempts < MAX_ATTEMPTS; attempts++)
        answer = ask(engine, &row, CHECKS);
    assert_in_range(attempts, 20, MAX_ATTEMPTS - 1);
    assert_true(yard_hash_equal(answer, ask(calm, &row, -1)));
    assert_int_equal(yard_cache_read_stats(yard_engine_cache(engine)).bytes,
                     yard_cache_read_stats(yard_engine_cache(calm)).bytes);
    yard_engine_destroy(engine);
    yard_engine_destroy(calm);
}

static void a_build_is_finished_though_each_job_has_a_new_version(NO_STATE)
{
    enum { CHECKS = 14, MAX_VERSIONS = 200 };
    const struct row row = {"", .job = "\"op\":\"reach\"," FAR};
    yard_engine *engine = create(&row);
    assert_true(is_stopped(ask(engine, &row, CHECKS)));
    int versions = 0;
    for (; versions < MAX_VERSIONS; versions++) {
        char change[96];
        snprintf(change, sizeof change, "{\"do\":\"paint\",\"cells\":[[5,5]],\"terrain\":%d}",
                 2 + versions);
        edit(engine, change);
        if (!is_stopped(ask(engine, &row, CHECKS)))
            break;
    }
    assert_in_range(versions, 0, MAX_VERSIONS - 1);
    yard_engine_destroy(engine);
}

typedef struct {
    pthread_t thread;
    yard_engine *engine;
    const struct row *row;
    rng random;
    yard_hash answer;
} asker;

static void *ask_until_answered(void *argument)
{
    asker *self = argument;
    for (int32_t most = 3; is_stopped(self->answer); most += 1 + most / 16)
        self->answer = ask(self->engine, self->row, rng_between(&self->random, 1, most));
    return NULL;
}

static void threads_resume_each_others_builds(NO_STATE)
{
    enum { THREADS = 3, VERSIONS = 3 };
    const struct row kinds[] = {{"", PATH, .is_uneven = true, .has_links = true},
                                {"", MATRIX, .has_links = true, .has_many_links = true},
                                {"", .job = PATH ",\"mode\":\"exact\""}};
    for (const struct row *row = kinds; row < kinds + YARD_COUNT_OF(kinds); row++) {
        yard_engine *calm = create(row);
        yard_engine *engine = create(row);
        for (int version = 0; version < VERSIONS; version++) {
            asker askers[THREADS];
            for (int i = 0; i < THREADS; i++) {
                askers[i] = (asker){.engine = yard_engine_share(engine),
                                    .row = row,
                                    .random = {(uint64_t)(1 + i + THREADS * version)}};
                assert_int_equal(
                    pthread_create(&askers[i].thread, NULL, ask_until_answered, &askers[i]), 0);
            }
            yard_hash expected = ask(calm, row, -1);
            for (int i = 0; i < THREADS; i++) {
                pthread_join(askers[i].thread, NULL);
                assert_true(yard_hash_equal(askers[i].answer, expected));
                yard_engine_destroy(askers[i].engine);
            }
            char change[96];
            snprintf(change, sizeof change,
                     "{\"do\":\"paint\",\"rect\":[%d,10,8,40],\"terrain\":1}",
                     28 + 50 * version / 2);
            edit(calm, change);
            edit(engine, change);
        }
        yard_engine_destroy(engine);
        yard_engine_destroy(calm);
    }
}

int main(void)
{
    enum { ROWS = sizeof rows / sizeof *rows };
    struct CMUnitTest tests[3 + ROWS] = {
        cmocka_unit_test(threads_resume_each_others_builds),
        cmocka_unit_test(a_build_is_finished_though_each_job_has_a_new_version),
        cmocka_unit_test(jobs_that_are_too_short_finish_a_build_between_them)};
    for (size_t i = 0; i < ROWS; i++)
        tests[3 + i] = row_test(stops_change_no_answer, rows[i]);
    narrow_for_thread_sanitizer();
    return cmocka_run_group_tests(tests, NULL, NULL);
}

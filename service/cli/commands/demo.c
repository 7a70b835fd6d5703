/* A tour, on a Redis and a worker of its own that are gone afterwards. */
#include <ftw.h>
#include <stdlib.h>

#include "maps/base/clock.h"
#include "service/cli/scene_path.h"
#include "service/cli/serving.h"

enum { WIDTH = 72, HEIGHT = 15, MATCHES = 3, BATCHES = 100, BATCH_QUERIES = 1000 };

/* Jobs take turns, so with all in flight a slow machine would answer none for a long time. */
enum { IN_FLIGHT = 8, LONGEST_US = 3000000 };

/* # is a wall, and ~ a marsh that costs 5. */
static const char town[HEIGHT][WIDTH + 1] = {
    "########################################################################",
    "#..............#...........~~~~~~~.........#...........................#",
    "#..............#............~~~~~~~........#.......######....#####.....#",
    "#....######....#.............~~~~~.................#....#....#...#.....#",
    "#....#....#...........####.................#.......#.............#.....#",
    "#....#....#....#......####......#####......#.......######....#####.....#",
    "#..............#................#####......#...........................#",
    "#..............#...........................#####..###########..........#",
    "#....######....######..#######.............#................#..........#",
    "#....#....#....#.............#.....~~~.....#.....~~~~.......#....###...#",
    "#.........#....#.............#....~~~~~.........~~~~~~...........###...#",
    "#....######..................#.....~~~.....#.....~~~~.......#..........#",
    "#..............#...........................#................#..........#",
    "#..............#.............#.............#................#..........#",
    "########################################################################",
};
static const char *const matches[MATCHES] = {"match-1", "match-2", "match-3"};

static bool edit(yard_session *session, json_t *body)
{
    return yard_session_do(session, YARD_STREAM_EDITS, body, (yard_bytes){0});
}

static bool create_matches(yard_session *session)
{
    char terrain[WIDTH * HEIGHT];
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        char letter = town[i / WIDTH][i % WIDTH];
        terrain[i] = (char)(letter == '~' ? 5 : letter == '.');
    }
    json_t *create = json_pack("{s:s,s:s,s:i,s:i}", "op", "world.create", "world", "town", "width",
                               WIDTH, "height", HEIGHT);
    bool ok =
        yard_session_do(session, YARD_STREAM_EDITS, create, (yard_bytes){terrain, sizeof terrain});
    for (int i = 0; ok && i < MATCHES; i++)
        ok = edit(session, json_pack("{s:s,s:s,s:s}", "op", "world.fork", "world", matches[i],
                                     "from", "town"));
    return ok;
}

static bool show_route(yard_session *session, const char *world, bool is_drawn)
{
    json_t *job = json_pack("{s:s,s:s,s:[{s:[i,i],s:[i,i]}]}", "op", "path", "world", world,
                            "queries", "from", 2, 2, "to", 69, 6);
    json_auto_t *reply = yard_session_ask(session, YARD_STREAM_JOBS, job, (yard_bytes){0});
    const json_t *result = json_array_get(json_object_get(reply, "results"), 0);
    yard_scene scene = {0};
    bool ok = reply && (!is_drawn || yard_scene_fetch(&scene, yard_view_of(session, reply)));
    if (ok)
        printf("%s: the route costs %.1f\n", world,
               json_number_value(json_object_get(result, "cost")));
    if (ok && is_drawn) {
        ok = yard_scene_add_path(&scene, result, (yard_path_form){.has_cells = true});
        yard_scene_print(&scene, stdout);
    }
    yard_scene_clear(&scene);
    return ok;
}

static bool show_routes(yard_session *session)
{
    bool ok = true;
    for (int i = 0; ok && i < MATCHES; i++)
        ok = show_route(session, matches[i], i == MATCHES - 1);
    return ok;
}

static json_t *random_free_cell(unsigned *seed)
{
    int cell;
    do
        cell = rand_r(seed) % (WIDTH * HEIGHT);
    while (town[cell / WIDTH][cell % WIDTH] == '#');
    return json_pack("[i,i]", cell % WIDTH, cell / WIDTH);
}

static char *random_batch(const char *world, unsigned *seed)
{
    json_t *queries = json_array();
    for (int i = 0; i < BATCH_QUERIES; i++) {
        json_t *from = random_free_cell(seed);
        json_array_append_new(queries,
                              json_pack("{s:o,s:o}", "from", from, "to", random_free_cell(seed)));
    }
    json_auto_t *job = json_pack("{s:s,s:s,s:o}", "op", "path", "world", world, "queries", queries);
    return json_dumps(job, JSON_COMPACT);
}

static bool receive_batch(yard_session *session)
{
    pathyard_result *result = yard_session_wait(session);
    bool ok = result && (!pathyard_result_error(result) ||
                         !yard_complain("a batch failed: %s", pathyard_result_message(result)));
    pathyard_result_free(result);
    return ok;
}

static bool show_throughput(yard_session *session)
{
    unsigned seed = 1;
    char *bodies[BATCHES];
    for (int i = 0; i < BATCHES; i++)
        bodies[i] = random_batch(matches[i % MATCHES], &seed);
    uint64_t began_us = yard_clock_us();
    bool ok = true;
    int sent = 0;
    for (; ok && sent < BATCHES && yard_clock_us() - began_us < LONGEST_US; sent++)
        ok = (sent < IN_FLIGHT || receive_batch(session)) &&
             (bodies[sent]
                  ? yard_session_send(session, YARD_STREAM_JOBS, bodies[sent], (yard_bytes){0})
                  : !yard_complain("out of memory"));
    for (int i = 0; ok && i < sent && i < IN_FLIGHT; i++)
        ok = receive_batch(session);
    double seconds = (double)(yard_clock_us() - began_us) / 1e6;
    if (ok)
        printf("\n%d random paths through Redis in %.2f s: %.0f a second.\n", sent * BATCH_QUERIES,
               seconds, sent * BATCH_QUERIES / seconds);
    for (int i = 0; i < BATCHES; i++)
        free(bodies[i]);
    return ok;
}

static bool tour(yard_session *session)
{
    puts("Three matches are forks of one town, and share its memory.\n");
    if (!create_matches(session) || !show_routes(session))
        return false;
    printf("\nA wall goes up in %s, and only its route changes.\n\n", matches[MATCHES - 1]);
    json_t *wall = json_pack("{s:s,s:s,s:[{s:s,s:[[i,i],[i,i]],s:i}]}", "op", "world.edit", "world",
                             matches[MATCHES - 1], "changes", "do", "paint", "line", 40, 1, 40, 9,
                             "terrain", 0);
    return edit(session, wall) && show_routes(session) && show_throughput(session);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static int demo(yard_call *call)
{
    char folder[] = "/tmp/pathyard-demo-XXXXXX";
    if (!mkdtemp(folder))
        return yard_complain("cannot create a folder in /tmp");
    char no_http[] = "";
    yard_call own = *call; /* borrows the settings */
    own.settings.embedded = true;
    own.settings.data_dir = folder;
    own.settings.http = no_http;
    own.settings.partitions.count = 1;
    own.settings.world_count = 0;
    own.settings.log_level = YARD_LOG_WARN;

    yard_serving serving;
    yard_session session = {0};
    bool ok = yard_serving_start(&serving, &own.settings, false) &&
              yard_session_connect(&session, &own) && tour(&session);
    yard_session_close(&session);
    yard_serving_stop(&serving);
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return ok ? YARD_EXIT_OK : YARD_EXIT_FAILED;
}

const yard_command yard_command_demo = {
    .name = "demo",
    .usage = "",
    .summary = "Take a short tour, with a Redis and a worker of its own.",
    .run = demo,
};

/* Pathyard beside Detour, on the same levels, agent and pairs of positions. Pathyard is timed from
 * a job's JSON to its reply's, with points that follow the ground. Detour's straight path has only
 * its corners. */
#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "maps/base/random.h"
#include "maps/formats/reading.h"
#include "tests/bench/bench.h"
#include "tests/bench/detour/level.h"

enum { PAIRS = 1000, CANDIDATES = 2 * PAIRS, RUNS = 5, MOST_NODES = 65535, USUAL_NODES = 2048 };

/* 0 is one piece. */
static const int tile_sides[] = {0, 64, 256};

typedef struct {
    position from, to;
    double our_length; /* as seen from above, as all lengths here are */
} pair;

typedef struct {
    const char *name;
    yard_engine *engine;
    bool has_heights;
    double bake_seconds, build_seconds, points;
    size_t bytes, missed; /* of the pairs that Detour joins, those that were passed over */
    size_t blocked;       /* and of those, the ones with an end where Pathyard has no room */
    pair pairs[CANDIDATES];
} contest;

static size_t allocated_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static double children_seconds(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static void add_position(FILE *out, const contest *run, const char *key, position at)
{
    fprintf(out, "\"%s\":[%.9g,", key, at.x);
    if (run->has_heights)
        fprintf(out, "%.9g,", at.y);
    fprintf(out, "%.9g]", at.z);
}

static char *job_for(const contest *run, size_t count, const char *output)
{
    body request;
    body_begin(&request, "path", ",\"coordinates\":\"world\"");
    fprintf(request.out, ",\"output\":\"%s\",\"queries\":[", output);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ",{" : "{", request.out);
        add_position(request.out, run, "from", run->pairs[i].from);
        fputc(',', request.out);
        add_position(request.out, run, "to", run->pairs[i].to);
        fputc('}', request.out);
    }
    return body_end(&request, "]");
}

static void load(contest *run, const yard_map *map)
{
    const size_t before = allocated_bytes();
    const double began = cpu_now();
    run->engine = offline_loading(map, (size_t)4 << 30);
    offline_job(run->engine, job_for(run, 1, "smooth"));
    run->build_seconds = cpu_now() - began;
    run->bytes = allocated_bytes() - before;
}

static int random_point(navmesh *mesh, uint64_t *seed, position *point)
{
    double shares[3];
    for (int i = 0; i < 3; i++)
        shares[i] = yard_random_share(seed);
    return navmesh_point(mesh, shares, point);
}

/* Anywhere on one island of Detour's mesh. */
static void choose_candidates(contest *run, navmesh *mesh)
{
    uint64_t seed = 1;
    for (pair *own = run->pairs; own < run->pairs + CANDIDATES;) {
        const int island = random_point(mesh, &seed, &own->from);
        own += random_point(mesh, &seed, &own->to) == island;
    }
}

static double length_of_reply(const json_t *points)
{
    double length = 0;
    for (size_t i = 1; i < json_array_size(points); i++) {
        const json_t *from = json_array_get(points, i - 1);
        const json_t *to = json_array_get(points, i);
        const size_t last = json_array_size(to) - 1;
        length += hypot(json_number_value(json_array_get(to, 0)) -
                            json_number_value(json_array_get(from, 0)),
                        json_number_value(json_array_get(to, last)) -
                            json_number_value(json_array_get(from, last)));
    }
    return length;
}

/* Keeps the first that Pathyard joins too. */
static void keep_pairs(contest *run)
{
    char *request = job_for(run, CANDIDATES, "smooth");
    const yard_engine_reply reply = yard_engine_job(run->engine, request);
    json_t *parsed = reply.ok ? json_loads(reply.json, 0, NULL) : NULL;
    for (size_t kept = 0; kept < PAIRS;) {
        const json_t *result =
            json_array_get(json_object_get(parsed, "results"), kept + run->missed);
        if (!result)
            die("%s: Pathyard joins under half of Detour's pairs", run->name);
        if (strcmp(yard_node_text(result, "status"), "found") != 0) {
            run->missed++;
            run->blocked += strstr(yard_node_text(result, "status"), "_blocked") != NULL;
            continue;
        }
        run->pairs[kept] = run->pairs[kept + run->missed];
        run->pairs[kept++].our_length = length_of_reply(json_object_get(result, "path"));
        run->points += (double)json_array_size(json_object_get(result, "path")) / PAIRS;
    }
    json_decref(parsed);
    free(request);
}

/* One way to set Detour up, and how it did. */
typedef struct {
    navmesh *mesh;
    int tile_side, nodes;
    double seconds; /* for a path */
    size_t partial;
} entry;

static void time_detour(const contest *run, entry *own)
{
    const position *points;
    own->partial = 0;
    navmesh_set_nodes(own->mesh, own->nodes);
    const double began = cpu_now();
    for (size_t i = 0; i < PAIRS; i++) {
        bool is_partial;
        navmesh_path(own->mesh, run->pairs[i].from, run->pairs[i].to, &points, &is_partial);
        own->partial += is_partial;
    }
    own->seconds = fmin(own->seconds, (cpu_now() - began) / PAIRS);
}

/* The quickest, but the usual number of nodes only if it cuts no more paths short. Sets
 * *usual_partial for the same mesh with that number. */
static entry quickest(const contest *run, navmesh **meshes, size_t *usual_partial)
{
    entry best = {.seconds = INFINITY};
    for (size_t i = 0; i < COUNT_OF(tile_sides); i++) {
        entry most = {meshes[i], tile_sides[i], MOST_NODES, .seconds = INFINITY};
        entry usual = {meshes[i], tile_sides[i], USUAL_NODES, .seconds = INFINITY};
        for (int repeat = 0; meshes[i] && repeat < 2; repeat++) {
            time_detour(run, &most);
            time_detour(run, &usual);
        }
        const entry own =
            usual.partial <= most.partial && usual.seconds < most.seconds ? usual : most;
        if (own.seconds < best.seconds) {
            best = own;
            *usual_partial = usual.partial;
        }
    }
    return best;
}

/* Of Pathyard's paths, as shares of Detour's whole ones. */
static void print_lengths(const contest *run, navmesh *mesh)
{
    double ratios[PAIRS];
    double sums[2] = {0, 0};
    double mean = 0;
    size_t count = 0;
    size_t longer = 0;
    size_t shorter = 0;
    for (const pair *own = run->pairs; own < run->pairs + PAIRS; own++) {
        const position *points;
        bool is_partial;
        double length = 0;
        for (size_t i = navmesh_path(mesh, own->from, own->to, &points, &is_partial); i > 1; i--)
            length += hypotf(points[i - 1].x - points[i - 2].x, points[i - 1].z - points[i - 2].z);
        if (is_partial || length == 0)
            continue;
        sums[0] += own->our_length;
        sums[1] += length;
        mean += ratios[count++] = own->our_length / length;
        longer += own->our_length > 1.01 * length;
        shorter += 1.01 * own->our_length < length;
    }
    printf(" %.4f | %.4f | %.4f |", sums[0] / sums[1], mean / (double)count,
           quantile(ratios, count, 0.5));
    printf(" %.2f | %.2f | %zu | %zu |", ratios[0], ratios[count - 1], longer, shorter);
}

static void compete(contest *run, navmesh **meshes)
{
    size_t usual_partial = 0;
    entry detour = quickest(run, meshes, &usual_partial);
    double ours = INFINITY;
    double plain = INFINITY;
    detour.seconds = INFINITY;
    for (int repeat = 0; repeat < RUNS; repeat++) {
        ours = fmin(ours, offline_job(run->engine, job_for(run, PAIRS, "smooth")) / PAIRS);
        plain = fmin(plain, offline_job(run->engine, job_for(run, PAIRS, "waypoints")) / PAIRS);
        time_detour(run, &detour);
    }
    printf("| %s | %s, %d | %.1f | %.1f | %.2f | %.1f | %.2f |", run->name,
           detour.tile_side ? yard_sprintf("%d", detour.tile_side).text : "solo", detour.nodes,
           ours * 1e6, detour.seconds * 1e6, detour.seconds / ours, plain * 1e6,
           detour.seconds / plain);
    print_lengths(run, detour.mesh);
    printf(" %zu | %zu | %zu, %zu | %.1f | %.2f | %.2f | %.2f + %.2f | %.2f |\n", detour.partial,
           usual_partial, run->missed, run->blocked, run->points, (double)run->bytes / (1 << 20),
           (double)navmesh_bytes(detour.mesh) / (1 << 20), run->bake_seconds, run->build_seconds,
           navmesh_bake_seconds(detour.mesh));
}

static void compare(const char *path, yard_map_flags flags)
{
    contest *run = must_allocate(1, sizeof *run);
    run->name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    yard_map map;
    yard_map_error error;
    const double began = cpu_now() + children_seconds();
    if (!yard_map_read(path, flags, &map, &error))
        die("%s: %s", path, error.cause);
    run->bake_seconds = cpu_now() + children_seconds() - began;
    run->has_heights = map.is_baked;
    const level source = level_read(path, flags, &map);
    const char *cache = getenv("PATHYARD_BENCH_CACHE");
    navmesh *meshes[COUNT_OF(tile_sides)];
    navmesh *any = NULL;
    for (size_t i = 0; i < COUNT_OF(tile_sides); i++) {
        meshes[i] = navmesh_bake(
            &source, tile_sides[i],
            cache ? yard_sprintf("%s/%s.%d", cache, run->name, tile_sides[i]).text : NULL);
        any = meshes[i] ? meshes[i] : any;
    }
    if (!any)
        die("Recast cannot bake %s", path);
    choose_candidates(run, any);
    load(run, &map);
    keep_pairs(run);
    compete(run, meshes);
    for (size_t i = 0; i < COUNT_OF(tile_sides); i++)
        navmesh_destroy(meshes[i]);
    yard_engine_destroy(run->engine);
    yard_map_free(&map);
    free(source.triangles);
    free(run);
}

int main(int argc, char **argv)
{
    if (argc < 2 || argv[1][0] == '-') {
        fputs("Usage: pathyard-bench-detour LEVEL [--FLAG VALUE]... [LEVEL [--FLAG VALUE]...]...\n"
              "A LEVEL is a mesh, with the flags of `pathyard load`, or a flat map. "
              "PATHYARD_BENCH_CACHE may\n"
              "name a folder that keeps Recast's bakes by the level's name.\n",
              stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("| Level | Detour's tiles, nodes | Pathyard, µs | Detour, µs | Times as fast | Waypoints, "
         "µs | Times as fast | Total "
         "length, times Detour's | Mean ratio | Median | "
         "Best | Worst | Over 1% longer | Over 1% shorter | Detour's partial paths | With 2,048 "
         "nodes | Pairs that only Detour joins, with a blocked end | "
         "Points | Pathyard, MiB | Detour, MiB | Pathyard's bake + build, s | Recast, s |\n"
         "|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:"
         "|");
    yard_flag *flags = must_allocate((size_t)argc, sizeof *flags);
    for (int at = 1; at < argc;) {
        const char *path = argv[at++];
        size_t count = 0;
        for (; at + 1 < argc && strncmp(argv[at], "--", 2) == 0; at += 2) {
            if (!yard_is_map_flag(argv[at] + 2))
                die("unknown flag %s", argv[at]);
            flags[count++] = (yard_flag){argv[at] + 2, argv[at + 1]};
        }
        compare(path, (yard_map_flags){flags, count});
    }
    free(flags);
    return 0;
}

/* What the benchmarks share. Times are in seconds. */
#pragma once
#include <stdio.h>
#include <time.h>

#include "tests/support/must.h"
#include "tests/support/scenario.h"
#include "workers/engine/engine.h"

/* Each takes a folder of Moving AI files, or one map's .scen file. */
void bench_kinds(const char *path);
void bench_paths(const char *path);
void bench_excess(const char *path);
void bench_edits(const char *path);
void bench_threads(const char *path);
void bench_matrix(const char *path);
void bench_field_excess(const char *path);
void bench_fields(const char *path);
void bench_headings(const char *path);
void bench_planner(const char *path);
void bench_bulk(const char *path);
void bench_army(const char *path);
void bench_jobs(const char *path);
void bench_exact(const char *path);
void bench_coordinates(const char *path);
void bench_smooth(const char *path);
void bench_smooth_jobs(const char *path);
void bench_styles(const char *path);
void bench_walkers(const char *path);
void bench_march(const char *path);
void bench_march_match(const char *argument);
void bench_march_scale(const char *path);
void bench_match(const char *argument); /* a .scen file, and after a comma a seed */
void bench_costs(const char *path);
void bench_links(const char *path);
void bench_any_angle(const char *path); /* a folder of lengths in the plane, beside such a folder */

void bench_floors(const char *paths);      /* of worlds or .scen files, between commas */
void bench_floor_fields(const char *path); /* one of those */

/* From such a path, or the simulated `estate` or `flat-estate`. The caller owns it. */
yard_snapshot *read_world(const char *path);

/* On simulated maps. */
void bench_floor_count(const char *side);
void bench_floor_excess(const char *seed);
void bench_worlds(const char *seed);
void bench_goals(const char *seed);
void bench_turns(const char *seed);
void bench_uneven(const char *seed);
void bench_contrast(const char *seeds); /* one, or FIRST-LAST */
void bench_jams(const char *seeds);     /* likewise */
void bench_contrast_speed(const char *side);
void bench_scale(const char *largest_side);
void bench_diff(const char *side);
void bench_obstacles(const char *seed);
void bench_crowds(const char *seed);
void bench_steer(const char *seed);
void bench_guards(const char *scenario_path);
void bench_layers(const char *side);
void bench_tactics(const char *seed);
void bench_random(const char *side);
void bench_discs(const char *seed);

double seconds_on(clockid_t clock);
double cpu_now(void); /* of this thread */
double wall_now(void);

/* It sorts the values. */
double quantile(double *values, size_t count, double share);

/* A request being written with fprintf. */
typedef struct {
    FILE *out;
    char *text;
    size_t size;
} body;

void body_begin(body *request, const char *op, const char *fields);

/* Adds a comma unless `index` is 0. */
void body_add_cell(body *request, size_t index, yard_absolute_cell cell);
void body_add_pair(body *request, size_t index, const scenario_step *step);

/* Closes the object, and returns text that the caller frees. */
char *body_end(body *request, const char *ending);

/* A job over every `stride`th query of a scenario. `fields` begin with a comma. */
char *scenario_job(const scenario *loaded, const char *op, const char *fields, size_t stride);

/* These four call the world "w". */
char *create_body(const grid *map);
char *wall_body(yard_rect wall, int terrain);
yard_engine *offline_with(const grid *map);
yard_engine *offline_loading(const yard_map *map, size_t cache_bytes);

/* The CPU time that a worker takes from the request's text to the reply's. Frees the request. */
double offline_job(yard_engine *offline, char *request);

/* The mean CPU time of textbook A* over every `stride`th query. */
double astar_seconds(const scenario *loaded, size_t stride);

/* A stride that leaves about `count` of a scenario's queries. */
size_t stride_for(const scenario *loaded, size_t count);

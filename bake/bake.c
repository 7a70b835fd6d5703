#include "bake/bake.h"

#include <stdlib.h>

#include "bake/edges.h"
#include "bake/extent.h"
#include "bake/floors.h"
#include "bake/islands.h"
#include "bake/progress.h"

typedef struct {
    const yard_reading *in;
    yard_bake_options options;
    yard_mesh mesh;
    yard_level level;
    yard_islands islands;
    int32_t floors;
    yard_edge_counts edges;
} bake;

static bool check_ground(const bake *b)
{
    if (b->islands.count > 0)
        return true;
    const char *cause =
        b->islands.dropped
            ? "all of it is too small for the agent; check --scale, --agent-radius and --min-island"
        : b->level.spans.count
            ? "all of it has terrain 0; check --default, --material and --node"
            : "none has headroom for the agent; check --scale, --up and --agent-height";
    return yard_refuse_groundless(b->in, &b->options, &b->mesh, cause);
}

static bool find_floors(bake *b)
{
    uint8_t *clearances = yard_level_clearances(&b->level);
    bool ok = yard_got_memory(b->in, clearances && yard_islands_sift(&b->level, &b->options,
                                                                     clearances, &b->islands)) &&
              check_ground(b) &&
              yard_floors_assign(b->in, &b->options, &b->level, clearances, &b->floors);
    free(clearances);
    return ok;
}

static yard_status set_profile(const yard_bake_options *options, yard_snapshot **world)
{
    double radius = options->agent_radius / options->frame.cell_size;
    if (radius < YARD_MIN_UNIT_RADIUS)
        return YARD_OK;
    yard_feature profile = {.traits = yard_default_profile.traits,
                            .name = yard_default_profile.name};
    profile.traits.profile.radius_millionths = (uint32_t)lrint(radius * 1e6);
    return yard_bake_edit(world, &(yard_change){.action = YARD_PLACE, .feature = &profile}, 1);
}

static yard_snapshot *build_world(bake *b)
{
    yard_rect bounds = b->level.bounds;
    yard_snapshot *world = NULL;
    yard_status status = YARD_ERR_TOO_LARGE;
    if (yard_rect_area(bounds) * (uint64_t)b->floors <= YARD_MAX_WORLD_CELLS)
        status = yard_snapshot_create(
            (yard_world_spec){.bounds = bounds,
                              .grid = b->options.grid,
                              .floors = b->floors,
                              .frame = b->options.frame,
                              .up = b->options.is_z_up ? YARD_UP_Z : YARD_UP_Y},
            &world);
    status = status == YARD_OK ? yard_ground_paint(&b->level, &b->options, &world) : status;
    status = status == YARD_OK ? yard_edges_place(&b->level, &world, &b->edges) : status;
    status = status == YARD_OK ? set_profile(&b->options, &world) : status;
    if (status == YARD_OK)
        return world;
    yard_snapshot_release(world);
    if (yard_got_memory(b->in, status != YARD_ERR_NOMEM))
        yard_reading_fault(
            b->in, 0, "%d floors of %d x %d cells are over a world's limits; " YARD_SIZE_ADVICE,
            b->floors, bounds.width, bounds.height);
    return NULL;
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* The walkable share is of the level as seen from above. */
static void note_findings(const bake *b)
{
    const yard_level *level = &b->level;
    size_t columns = 0;
    const yard_span *last = NULL;
    for (const yard_span *span = level->spans.items; span < level->spans.items + level->spans.count;
         span++)
        if (span->floor != YARD_NO_FLOOR && span->terrain) {
            columns += !last || last->x != span->x || last->y != span->y;
            last = span;
        }
    const char *grid = yard_legend_grid(b->in->legend);
    yard_reading_note(
        b->in, "baked %zu triangles into %d x %d cells, %s grid from %d,%d, %d floor%s",
        b->mesh.triangles.count, level->bounds.width, level->bounds.height, grid ? grid : "square",
        level->bounds.x, level->bounds.y, b->floors, plural((size_t)b->floors));
    yard_reading_note(
        b->in, "%.1f%% walkable from above; %zu walkable cells, %zu ramp edges, %zu fence edges",
        100.0 * (double)columns / (double)yard_rect_area(level->bounds), b->islands.cells,
        b->edges.ramp_edges, b->edges.fence_edges);
    yard_reading_note(b->in, "%zu island%s, the largest with %.1f%% of the walkable cells",
                      b->islands.count, plural(b->islands.count),
                      100.0 * (double)b->islands.largest / (double)b->islands.cells);
    if (b->islands.dropped)
        yard_reading_note(
            b->in, "left out %zu small island%s, of %zu cells in all; --min-island 0 keeps them",
            b->islands.dropped, plural(b->islands.dropped), b->islands.dropped_cells);
}

/* Options that are likely wrong, though it baked. A level on its side has walls to walk on. */
static void note_doubts(const bake *b)
{
    const yard_mesh *mesh = &b->mesh;
    if (b->options.agent_radius == 0 && b->level.cramped)
        yard_reading_note(b->in,
                          "%zu cells of ground lack headroom; for a navigation mesh, give the "
                          "--agent-height that it was made for",
                          b->level.cramped);
    if (mesh->other_ground_area > 2 * mesh->ground_area)
        yard_reading_note(b->in,
                          "far more of it faces sideways than up; if %s is up in it, give --up %s",
                          b->options.is_z_up ? "y" : "z", b->options.is_z_up ? "y" : "z");
    else if (mesh->downward_area > 4 * mesh->ground_area)
        yard_reading_note(b->in, "most of its level faces point down, and so are no ground");
}

yard_snapshot *yard_bake(const yard_reading *in, const yard_source *source)
{
    bake b = {.in = in};
    yard_rect bounds;
    yard_progress("reading", 0);
    bool ok = yard_bake_options_read(in, &b.options) &&
              yard_mesh_read(in, source, &b.options, &b.mesh) &&
              yard_extent_find(in, &b.options, &b.mesh, &bounds) &&
              yard_level_find(in, &b.options, &b.mesh, bounds, &b.level) && find_floors(&b);
    yard_snapshot *world = ok ? build_world(&b) : NULL;
    if (world) {
        note_findings(&b);
        note_doubts(&b);
        yard_reading_note_names(in, "materials", &b.mesh.materials);
    }
    yard_mesh_clear(&b.mesh);
    yard_level_clear(&b.level);
    return world;
}

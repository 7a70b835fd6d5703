#include "maps/world/drape.h"

#include <stdlib.h>

#include "maps/base/meter.h"
#include "maps/base/plane.h"
#include "maps/world/ground.h"
#include "maps/world/height_reader.h"

enum {
    SAMPLE_NS = 20,
    MAX_UNEVEN_SPLITS = 16, /* of one part; it is then halved, which keeps the work n log n */
};

typedef struct yard_ground_sample {
    float height; /* its cell's, until it is refined; NaN for no ground, which is never too far */
    uint8_t floor;
    bool is_refined;
} sample;

/* A straight stretch. Its samples are evenly spaced, from one end to the other. */
typedef struct {
    yard_height_reader reader;
    yard_draped_path *path;
    double cell_size;
    yard_point from, step;
    sample *samples;
    bool is_level; /* so far */
} stretch;

static inline yard_absolute_point point_of(const stretch *work, int32_t index)
{
    return yard_point_with_floor(yard_point_plus(work->from, work->step, index),
                                 work->samples[index].floor);
}

static void refine(stretch *work, int32_t index)
{
    sample *own = &work->samples[index];
    if (!own->is_refined)
        own->height = (float)yard_height_between(&work->reader, point_of(work, index), own->height);
    own->is_refined = true;
}

/* The sample between two that is furthest from the line that joins them, if that is too far; else
 * 0. A cell's own height is off by up to its slope, so one that is nearly near enough is refined.
 */
static int32_t furthest_between(stretch *work, int32_t first, int32_t last)
{
    const sample *samples = work->samples;
    const double start = samples[first].height;
    const double rise = (samples[last].height - start) / (last - first);
    const double tolerance = YARD_DRAPE_TOLERANCE * work->cell_size + fabs(rise) / 2;
    double worst = tolerance;
    int32_t furthest = 0;
    for (int32_t i = first + 1; i < last; i++) {
        const double error = fabs(samples[i].height - (start + rise * (i - first)));
        furthest = error > worst ? i : furthest;
        worst = error > worst ? error : worst;
    }
    if (!furthest || worst > tolerance + work->cell_size)
        return furthest;
    worst = tolerance;
    furthest = 0;
    for (int32_t i = first + 1; i < last; i++) {
        const double on_line = start + rise * (i - first);
        if (fabs(samples[i].height - on_line) > worst)
            refine(work, i);
        if (fabs(samples[i].height - on_line) > worst) {
            worst = fabs(samples[i].height - on_line);
            furthest = i;
        }
    }
    return furthest;
}

/* Adds the points that are needed between two refined samples. */
static bool add_between(stretch *work, int32_t first, int32_t last, int depth)
{
    int32_t split = furthest_between(work, first, last);
    if (!split)
        return true;
    const int32_t middle = (first + last) / 2;
    if (depth > MAX_UNEVEN_SPLITS && !isnan(work->samples[middle].height))
        split = middle;
    refine(work, split);
    const yard_draped_point added = {yard_point_coordinates(point_of(work, split)),
                                     work->samples[split].height};
    return add_between(work, first, split, depth + 1) && YARD_PUSH(work->path->points, added) &&
           add_between(work, split, last, depth + 1);
}

/* Samples one leg, and returns the last height that there was. A sample on a border must not drop
 * to the ground on its other side. */
static float sample_leg(stretch *work, int32_t first, int32_t end, int32_t floor, float last)
{
    const yard_grid grid = work->reader.layers->grid;
    const float jump = (float)work->cell_size;
    const yard_point from = work->from;
    const yard_point step = work->step;
    sample *samples = work->samples;
    bool is_level = work->is_level;
    for (int32_t i = first; i < end; i++) {
        const yard_point point = yard_point_plus(from, step, i);
        const yard_cell under = yard_plane_cell(grid, point);
        yard_absolute_cell cell = {under.x, under.y, floor};
        float height = yard_height_at(&work->reader, cell);
        is_level &= height == last;
        if (fabsf(height - last) <= jump) {
            last = height;
        } else {
            height = yard_height_touching(&work->reader, yard_point_with_floor(point, floor), last,
                                          &cell);
            last = isnan(height) ? last : height;
        }
        samples[i] = (sample){height, (uint8_t)floor, false};
    }
    work->is_level = is_level;
    return last;
}

/* The first of the points has been added. An end that has no ground keeps the last height. */
static bool add_stretch(stretch *work, const yard_absolute_point *points, size_t last,
                        yard_stop stop)
{
    yard_draped_path *path = work->path;
    const yard_point from = yard_point_coordinates(points[0]);
    const yard_point to = yard_point_coordinates(points[last]);
    const double length = yard_distance(from, to);
    const int32_t steps = 1 + (int32_t)length;
    if (!YARD_RESERVE(path->samples, (size_t)steps + 1) ||
        !yard_meter(stop, (size_t)steps * SAMPLE_NS))
        return false;
    work->from = from;
    work->is_level = true;
    work->step = yard_point_times(yard_point_minus(to, from), 1.0 / steps);
    work->samples = path->samples.items;
    float height = (float)path->points.items[path->points.count - 1].height;
    work->samples[0] = (sample){.height = height, .is_refined = true};
    for (size_t leg = 0, done = 1; leg < last; leg++) {
        const double share =
            leg + 1 < last ? yard_distance(from, yard_point_coordinates(points[leg + 1])) / length
                           : 1;
        const int32_t end = yard_min((int32_t)(share * steps) + 1, steps);
        height = sample_leg(work, (int32_t)done, end, points[leg].floor, height);
        done = (size_t)end;
    }
    const double at_end = yard_height_between(
        &work->reader, yard_point_with_floor(to, points[last - 1].floor), height);
    const double on_own_floor = points[last].floor == points[last - 1].floor
                                    ? at_end
                                    : yard_height_between(&work->reader, points[last], height);
    /* A path's last change of floor may have no point before its end. */
    const double best = isnan(at_end) || fabs(on_own_floor - height) < fabs(at_end - height)
                            ? on_own_floor
                            : at_end;
    const yard_draped_point end = {to, isnan(best) ? height : best};
    work->samples[steps] = (sample){.height = (float)end.height, .is_refined = true};
    return ((work->is_level && (float)end.height == height) || add_between(work, 0, steps, 0)) &&
           YARD_PUSH(path->points, end);
}

static bool is_only_change_of_floor(yard_absolute_point start, const yard_absolute_point *point)
{
    const yard_segment line = {yard_point_coordinates(start), yard_point_coordinates(point[1])};
    return point->floor != point[-1].floor && yard_distance(line.from, line.to) > 0 &&
           yard_segment_gap(line, yard_point_coordinates(*point)) < 1e-14;
}

bool yard_drape(yard_draped_path *path, const yard_snapshot *world,
                const yard_absolute_point *points, size_t count, double start_height,
                yard_stop stop)
{
    stretch work;
    work.path = path;
    work.cell_size = world->layers.frame.cell_size;
    yard_height_reader_init(&work.reader, &world->layers);
    const double height = yard_height_between(&work.reader, points[0], start_height);
    const yard_draped_point start = {yard_point_coordinates(points[0]),
                                     isnan(height) ? yard_ground_height_near(world, points[0])
                                                   : height};
    bool ok = YARD_PUSH(path->points, start);
    for (size_t first = 0, last = 1; ok && last < count; first = last++) {
        while (last + 1 < count && is_only_change_of_floor(points[first], &points[last]))
            last++;
        ok = add_stretch(&work, &points[first], last - first, stop);
    }
    return ok;
}

void yard_draped_path_free(yard_draped_path *path)
{
    free(path->points.items);
    free(path->samples.items);
}

#include "bake/extent.h"

#include "maps/world/snapshot.h"

#define MAX_WORK 2e9     /* cells that the triangles touch */
#define MAX_HEIGHTS 5000 /* from the lowest ground to the highest, in agent heights */

typedef struct {
    yard_vertex corners[8];
    int count;
} polygon;

typedef struct {
    yard_mesh_box box;   /* of the ground */
    double ground, work; /* in cells */
} survey;

static const yard_mesh_box no_box = {{INFINITY, INFINITY, INFINITY},
                                     {-INFINITY, -INFINITY, -INFINITY}};

static void stretch(double *min, double *max, double value)
{
    *min = value < *min ? value : *min;
    *max = value > *max ? value : *max;
}

static void include(yard_mesh_box *box, yard_vertex at)
{
    stretch(&box->min.u, &box->max.u, at.u);
    stretch(&box->min.v, &box->max.v, at.v);
    stretch(&box->min.height, &box->max.height, at.height);
}

yard_mesh_box yard_triangle_box(const yard_mesh *mesh, const yard_triangle *triangle)
{
    yard_mesh_box box = no_box;
    for (int i = 0; i < 3; i++)
        include(&box, mesh->vertices.items[triangle->corners[i]]);
    return box;
}

/* The part where normal . (u, v) is at least `least`. */
static polygon cut(const polygon *whole, yard_point normal, double least)
{
    polygon part = {.count = 0};
    for (int i = 0; i < whole->count && part.count < 7; i++) {
        yard_vertex a = whole->corners[i];
        yard_vertex b = whole->corners[(i + 1) % whole->count];
        double at_a = normal.x * a.u + normal.y * a.v - least;
        double at_b = normal.x * b.u + normal.y * b.v - least;
        if (at_a >= 0)
            part.corners[part.count++] = a;
        if (at_a * at_b >= 0)
            continue;
        double t = at_a / (at_a - at_b);
        part.corners[part.count++] = (yard_vertex){a.u + t * (b.u - a.u), a.v + t * (b.v - a.v),
                                                   a.height + t * (b.height - a.height)};
    }
    return part;
}

static survey survey_within(const yard_mesh *mesh, yard_point min, yard_point max)
{
    survey found = {.box = no_box};
    for (size_t i = 0; i < mesh->triangles.count; i++) {
        const yard_triangle *triangle = &mesh->triangles.items[i];
        polygon part = {.count = 3};
        for (int j = 0; j < 3; j++)
            part.corners[j] = mesh->vertices.items[triangle->corners[j]];
        part = cut(&part, (yard_point){1, 0}, min.x);
        part = cut(&part, (yard_point){0, 1}, min.y);
        part = cut(&part, (yard_point){-1, 0}, -max.x);
        part = cut(&part, (yard_point){0, -1}, -max.y);
        double area = 0;
        for (int j = 0; j < part.count; j++) {
            yard_vertex first = part.corners[0];
            yard_vertex a = part.corners[j];
            yard_vertex b = part.corners[(j + 1) % part.count];
            area += ((a.u - first.u) * (b.v - first.v) - (a.v - first.v) * (b.u - first.u)) / 2;
            found.work += (fabs(a.u - b.u) + fabs(a.v - b.v)) / 2;
        }
        found.work += fabs(area);
        if (!triangle->is_ground || area == 0)
            continue;
        found.ground += fabs(area);
        for (int j = 0; j < part.count; j++)
            include(&found.box, part.corners[j]);
    }
    return found;
}

bool yard_refuse_groundless(const yard_reading *in, const yard_bake_options *options,
                            const yard_mesh *mesh, const char *cause)
{
    const char *other_up = options->is_z_up ? "y" : "z";
    if (mesh->downward_area > 2 * fmax(mesh->ground_area, mesh->other_ground_area))
        cause = "its level faces point down; flip their normals, or check --up and the signs of "
                "--scale";
    else if (mesh->other_ground_area > 2 * mesh->ground_area)
        return YARD_REFUSE(in, 0, "it has no walkable ground; if %s is up in it, give --up %s",
                           other_up, other_up);
    return YARD_REFUSE(in, 0, "it has no walkable ground: %s", cause);
}

static bool refuse_empty(const yard_reading *in, const yard_bake_options *options,
                         const yard_mesh *mesh, survey whole)
{
    if (mesh->ground_area == 0)
        return yard_refuse_groundless(
            in, options, mesh, "every face is too steep; check --up, --max-slope and --scale");
    if (whole.ground == 0)
        return yard_refuse_groundless(
            in, options, mesh, "it is far smaller than a cell; check --scale and --cell-size");
    return YARD_REFUSE(in, 0,
                       "it has no walkable ground within --clip, which takes two corners in the "
                       "level's units, after --scale");
}

static bool check_size(const yard_reading *in, const yard_bake_options *options, yard_point first,
                       yard_point end, yard_mesh_box box)
{
    double size = options->frame.cell_size;
    if (end.x - first.x > YARD_MAX_SIDE || end.y - first.y > YARD_MAX_SIDE)
        return YARD_REFUSE(
            in, 0,
            "its ground is %.0f x %.0f cells of %g, over the limit of %d a side; " YARD_SIZE_ADVICE
            " (0.01 for centimetres)",
            end.x - first.x, end.y - first.y, size, YARD_MAX_SIDE);
    if (fmax(fabs(first.x), fabs(first.y)) > YARD_MAX_COORDINATE - YARD_MAX_SIDE)
        return YARD_REFUSE(in, 0,
                           "it lies over %d cells from cell 0,0; give an --offset near it, or the "
                           "right --scale",
                           YARD_MAX_COORDINATE - YARD_MAX_SIDE);
    return box.max.height - box.min.height <= MAX_HEIGHTS * options->agent_height ||
           YARD_REFUSE(
               in, 0,
               "its ground lies at heights from %g to %g, over %d times --agent-height; check "
               "--scale and --up, or leave parts out with --skip-node",
               box.min.height, box.max.height, MAX_HEIGHTS);
}

bool yard_extent_find(const yard_reading *in, const yard_bake_options *options,
                      const yard_mesh *mesh, yard_rect *bounds)
{
    const yard_point least = {-1e30, -1e30};
    const yard_point most = {1e30, 1e30};
    survey found = options->has_clip
                       ? survey_within(mesh, yard_mesh_place(options, options->clip_min),
                                       yard_mesh_place(options, options->clip_max))
                       : survey_within(mesh, least, most);
    if (found.ground == 0)
        return refuse_empty(in, options, mesh, survey_within(mesh, least, most));
    yard_point shift = yard_line_shift(options->grid);
    const double slack = 1e-6; /* for the rounding in a cut */
    yard_point first = {floor(found.box.min.u - fmax(shift.x, 0) + slack),
                        floor(found.box.min.v - fmax(shift.y, 0) + slack)};
    yard_point end = {fmax(ceil(found.box.max.u - fmin(shift.x, 0) - slack), first.x + 1),
                      fmax(ceil(found.box.max.v - fmin(shift.y, 0) - slack), first.y + 1)};
    if (!check_size(in, options, first, end, found.box))
        return false;
    *bounds = (yard_rect){(int32_t)first.x, (int32_t)first.y, (int32_t)(end.x - first.x),
                          (int32_t)(end.y - first.y)};
    if (found.ground > YARD_MAX_BAKED_CELLS + 1.0)
        return YARD_REFUSE(
            in, 0, "its ground comes to %.0f cells, over the limit of %d; " YARD_SIZE_ADVICE,
            found.ground, YARD_MAX_BAKED_CELLS);
    return survey_within(mesh, first, end).work <= MAX_WORK ||
           YARD_REFUSE(in, 0, "its faces cover over the limit of %.0f cells; " YARD_SIZE_ADVICE,
                       MAX_WORK);
}

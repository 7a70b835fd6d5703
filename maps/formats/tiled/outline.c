#include "maps/formats/tiled/outline.h"

#include "maps/formats/tiled/cover.h"

enum { POINTS_PER_QUARTER = 16 };

static const double max_pixel = 1e13;

static yard_point pair_of(const json_t *node, const char *x, const char *y,
                          yard_point default_value)
{
    return (yard_point){yard_tiled_number(node, x, default_value.x),
                        yard_tiled_number(node, y, default_value.y)};
}

static yard_point position_of(const json_t *node)
{
    return pair_of(node, "x", "y", (yard_point){0});
}

static bool has_mark(const json_t *object, const char *key)
{
    const json_t *mark = json_object_get(object, key);
    return mark && !json_is_false(mark);
}

static bool add_point(yard_tiled *tiled, const json_t *object, yard_affine to_plane,
                      yard_point point)
{
    point = yard_affine_apply(to_plane, point);
    if (!(fabs(point.x) + fabs(point.y) < max_pixel))
        return YARD_REFUSE(tiled->in, yard_tiled_line(object),
                           "the place or size of object %s is too large or not a number",
                           yard_tiled_spell(json_object_get(object, "id")).text);
    return yard_got_memory(tiled->in, YARD_PUSH(tiled->outline, point));
}

/* A box from (0, 0) whose corners have this radius, which makes it an ellipse or a capsule. */
static bool cover_box(yard_tiled *tiled, const json_t *object, yard_affine to_plane,
                      yard_point size, yard_point radius)
{
    tiled->outline.count = 0;
    int steps = radius.x == 0 && radius.y == 0 ? 0 : POINTS_PER_QUARTER;
    for (int corner = 0; corner < 4; corner++) {
        yard_point pivot = {corner == 0 || corner == 3 ? size.x - radius.x : radius.x,
                            corner < 2 ? size.y - radius.y : radius.y};
        for (int step = 0; step <= steps; step++) {
            double angle = (corner + (double)step / POINTS_PER_QUARTER) * M_PI_2;
            yard_point point = {pivot.x + radius.x * cos(angle), pivot.y + radius.y * sin(angle)};
            if (!add_point(tiled, object, to_plane, point))
                return false;
        }
    }
    return yard_cover_outline(tiled, size.x != 0 && size.y != 0);
}

/* Tiled turns an object about its position, after projecting it. */
static yard_affine placement(const json_t *object, yard_affine projection)
{
    yard_point at = yard_affine_apply(projection, position_of(object));
    return yard_affine_then(yard_affine_turn(yard_tiled_number(object, "rotation", 0)),
                            yard_affine_move(at.x, at.y));
}

/* `projection` takes the object's coordinates to pixels, and `to_plane` takes those on. */
static bool cover_shape(yard_tiled *tiled, const json_t *object, yard_affine projection,
                        yard_affine to_plane)
{
    yard_affine linear = {projection.x_axis, projection.y_axis, {0, 0}};
    to_plane = yard_affine_then(yard_affine_then(linear, placement(object, projection)), to_plane);
    const json_t *polygon = json_object_get(object, "polygon");
    const json_t *points = polygon ? polygon : json_object_get(object, "polyline");
    if (points) {
        tiled->outline.count = 0;
        for (size_t i = 0; i < json_array_size(points); i++)
            if (!add_point(tiled, object, to_plane, position_of(json_array_get(points, i))))
                return false;
        return yard_cover_outline(tiled, json_array_size(polygon) > 2);
    }
    yard_point size = {0};
    yard_point radius = {0};
    if (!has_mark(object, "point"))
        size = pair_of(object, "width", "height", size);
    if (has_mark(object, "ellipse"))
        radius = (yard_point){size.x / 2, size.y / 2};
    else if (has_mark(object, "capsule"))
        radius.x = radius.y = fmin(size.x, size.y) / 2;
    return cover_box(tiled, object, to_plane, size, radius);
}

static yard_affine layer_to_plane(const yard_tiled *tiled, const yard_layer *layer)
{
    return yard_affine_then(yard_affine_move(layer->offset.x, layer->offset.y),
                            tiled->space.screen_to_plane);
}

bool yard_cover_object(yard_tiled *tiled, const yard_layer *layer, const json_t *object)
{
    return cover_shape(tiled, object, tiled->space.objects_to_screen, layer_to_plane(tiled, layer));
}

static yard_point picture_size(const yard_tile *tile)
{
    yard_point size = pair_of(tile->tileset, "tilewidth", "tileheight", (yard_point){NAN, NAN});
    yard_point own = pair_of(tile->node, "imagewidth", "imageheight", size);
    return pair_of(tile->node, "width", "height", own.x > 0 && own.y > 0 ? own : size);
}

/* From the pixels of a tile's picture to those of the screen, about the picture's centre. `drawn`
 * is its size on the screen. */
static yard_affine picture_to_screen(const yard_tile *tile, uint32_t gid, bool is_hexagon,
                                     yard_point drawn)
{
    yard_point size = picture_size(tile);
    yard_point scale = {drawn.x / size.x, drawn.y / size.y};
    if (strcmp(yard_node_text(tile->tileset, "fillmode"), "preserve-aspect-fit") == 0)
        scale.x = scale.y = fmin(scale.x, scale.y);
    yard_affine map = yard_affine_then(yard_affine_move(-size.x / 2, -size.y / 2),
                                       yard_affine_scale(scale.x, scale.y));
    if (!is_hexagon && (gid & YARD_GID_TRANSPOSE))
        map = yard_affine_then(map, yard_affine_transpose());
    map = yard_affine_then(
        map, yard_affine_scale(gid & YARD_GID_FLIP_X ? -1 : 1, gid & YARD_GID_FLIP_Y ? -1 : 1));
    if (is_hexagon)
        map = yard_affine_then(map, yard_affine_turn((gid & YARD_GID_TRANSPOSE ? 60 : 0) +
                                                     (gid & YARD_GID_TURN_120 ? 120 : 0)));
    yard_point offset = position_of(json_object_get(tile->tileset, "tileoffset"));
    return yard_affine_then(map, yard_affine_move(offset.x * scale.x, offset.y * scale.y));
}

static bool cover_shapes(yard_tiled *tiled, const yard_tile *tile, yard_affine to_plane)
{
    yard_affine projection = yard_affine_scale(1, 1);
    const json_t *grid = json_object_get(tile->tileset, "grid");
    if (strcmp(yard_node_text(grid, "orientation"), "isometric") == 0) {
        /* The shapes then lie on one diamond at the foot of the picture. */
        yard_point diamond = pair_of(grid, "width", "height", picture_size(tile));
        projection = yard_affine_isometric(diamond.x, diamond.y);
        projection.shift = (yard_point){diamond.x / 2, picture_size(tile).y - diamond.y};
    }
    for (size_t i = 0; i < json_array_size(tile->shapes); i++) {
        const json_t *shape = json_array_get(tile->shapes, i);
        /* Points mark where things attach. */
        if (!has_mark(shape, "point") && !cover_shape(tiled, shape, projection, to_plane))
            return false;
    }
    return yard_tiled_spend(tiled, json_array_size(tile->shapes));
}

/* Where a tile object's position lies in its picture, from (0, 0) to (1, 1). */
static yard_point anchor_of(const yard_tiled *tiled, const yard_tile *tile)
{
    const char *name = yard_node_text(tile->tileset, "objectalignment");
    if (!name[0] || strcmp(name, "unspecified") == 0)
        name = tiled->space.orientation == YARD_ISOMETRIC ? "bottom" : "bottomleft";
    return (yard_point){0.5 + 0.5 * (!!strstr(name, "right") - !!strstr(name, "left")),
                        0.5 + 0.5 * (!!strstr(name, "bottom") - !!strstr(name, "top"))};
}

bool yard_cover_tile_object(yard_tiled *tiled, const yard_layer *layer, const json_t *object,
                            uint32_t gid, const yard_tile *tile)
{
    yard_point drawn = pair_of(object, "width", "height", (yard_point){0});
    if (drawn.x == 0 || drawn.y == 0)
        drawn = picture_size(tile);
    yard_point anchor = anchor_of(tiled, tile);
    yard_affine map =
        yard_affine_then(picture_to_screen(tile, gid, false, drawn),
                         yard_affine_move((0.5 - anchor.x) * drawn.x, (0.5 - anchor.y) * drawn.y));
    map = yard_affine_then(map, placement(object, tiled->space.objects_to_screen));
    map = yard_affine_then(map, layer_to_plane(tiled, layer));
    return tile->shapes ? cover_shapes(tiled, tile, map)
                        : cover_box(tiled, object, map, picture_size(tile), (yard_point){0});
}

bool yard_cover_tile(yard_tiled *tiled, const yard_layer *layer, yard_cell cell, uint32_t gid,
                     const yard_tile *tile)
{
    const yard_space *space = &tiled->space;
    bool is_hexagon = space->orientation == YARD_HEXAGONAL;
    bool fits_grid = strcmp(yard_node_text(tile->tileset, "tilerendersize"), "grid") == 0;
    yard_point drawn = fits_grid ? space->tile : picture_size(tile);
    yard_affine map = picture_to_screen(tile, gid, is_hexagon, drawn);
    if (!is_hexagon && (gid & YARD_GID_TRANSPOSE))
        drawn = (yard_point){drawn.y, drawn.x};
    /* A picture of any size stands on the bottom left corner of its cell. */
    yard_point centre = yard_space_centre(space, cell);
    map = yard_affine_then(map, yard_affine_move(centre.x + (drawn.x - space->tile.x) / 2,
                                                 centre.y - (drawn.y - space->tile.y) / 2));
    return cover_shapes(tiled, tile, yard_affine_then(map, layer_to_plane(tiled, layer)));
}

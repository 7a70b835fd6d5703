/* Makes a snapshot's next version. */
#include <stdio.h>

#include "maps/world/drawing.h"
#include "maps/world/edges.h"
#include "maps/world/shape.h"
#include "maps/world/snapshot.h"
#include "maps/world/snapshot_internal.h"
#include "maps/world/tally.h"

/* What is copied comes with copies of the nodes above it. */
enum { BYTES_PER_COPIED_TILE = YARD_TILE_CELLS + 512, BYTES_PER_FEATURE = 1024 };

enum { NS_PER_CHANGE = 50, NS_PER_FEATURE = 3000, NS_PER_HEIGHT = 5 };

/* An edit that has done this much work on the overlay is counted in full before it goes on. */
enum { UNTALLIED_WORK = YARD_MAX_EDIT_WORK / 256 };

typedef struct {
    yard_layers layers; /* its overlay is NULL meanwhile */
    yard_terrain_draft terrain, heights;
    yard_overlay_draft overlay;
    yard_pace pace;
    uint64_t shape_work; /* of all the shapes */
    size_t feature_changes;
    bool places_layer;
    yard_edit_error *error;
} editor;

/* One shape being drawn: onto the terrain, or as a feature's masks. */
typedef struct {
    editor *edit;
    const yard_change *change;
    const yard_feature *feature;
} shape_drawing;

/* Describes the fault and is `status`. */
#define REFUSE(edit, status, ...)                                                                  \
    (snprintf((edit)->error->cause, sizeof(edit)->error->cause, __VA_ARGS__), (status))

static bool is_over_limit(const editor *edit)
{
    return edit->shape_work + edit->overlay.work > YARD_MAX_EDIT_WORK;
}

static yard_status check_work(const editor *edit, uint64_t overlay_work)
{
    if (edit->shape_work + overlay_work <= YARD_MAX_EDIT_WORK)
        return YARD_OK;
    edit->error->change = SIZE_MAX;
    return REFUSE(edit, YARD_ERR_TOO_LARGE,
                  "together they draw more than %d cells; send them in parts", YARD_MAX_EDIT_WORK);
}

/* The place of the first of these cells in the change's rect. */
static size_t place_in_data(const shape_drawing *drawing, yard_rect cells)
{
    const yard_absolute_cell first =
        yard_layers_absolute(&drawing->edit->layers, (yard_cell){cells.x, cells.y});
    return yard_rect_index(drawing->change->shape.rect, yard_coordinates(first));
}

static const uint8_t *data_at(const shape_drawing *drawing, yard_rect cells)
{
    return drawing->change->data + place_in_data(drawing, cells);
}

static bool paint_terrain(const shape_drawing *drawing, yard_rect cells)
{
    const yard_change *change = drawing->change;
    yard_terrain_draft *terrain = &drawing->edit->terrain;
    return change->takes_data ? yard_terrain_write(terrain, cells, data_at(drawing, cells),
                                                   (size_t)change->shape.rect.width)
                              : yard_terrain_paint(terrain, cells, change->terrain);
}

static bool paint_heights(const shape_drawing *drawing, yard_rect cells)
{
    const yard_change *change = drawing->change;
    yard_terrain_draft *heights = &drawing->edit->heights;
    yard_pace_add(&drawing->edit->pace, yard_rect_area(cells) * NS_PER_HEIGHT);
    return change->height_data
               ? yard_heights_write(heights, cells,
                                    change->height_data +
                                        place_in_data(drawing, cells) * YARD_HEIGHT_BYTES,
                                    (size_t)change->shape.rect.width)
               : yard_heights_paint(heights, cells, change->height);
}

static bool paint(void *context, yard_rect cells, uint32_t axis)
{
    (void)axis;
    const shape_drawing *drawing = context;
    return (drawing->change->keeps_terrain || paint_terrain(drawing, cells)) &&
           (!drawing->change->sets_height || paint_heights(drawing, cells));
}

static bool mask(void *context, yard_rect cells, uint32_t axis)
{
    const shape_drawing *drawing = context;
    const yard_change *change = drawing->change;
    yard_overlay_draft *overlay = &drawing->edit->overlay;
    if (is_over_limit(drawing->edit))
        return true;
    return change->takes_data
               ? yard_overlay_mask_layer(overlay, drawing->feature, cells, data_at(drawing, cells),
                                         (size_t)change->shape.rect.width)
               : yard_overlay_mask(overlay, drawing->feature, axis, cells);
}

static bool draw(editor *edit, const yard_change *change, yard_pen pen, void *context)
{
    return yard_change_draw(change, &edit->layers, &edit->pace, pen, context);
}

const char *yard_feature_misfit(const yard_feature *feature, const yard_layers *layers)
{
    const yard_traits *traits = &feature->traits;
    bool is_hex = yard_grid_is_hex(layers->grid);
    if (!yard_feature_valid(feature))
        return "one of its numbers is out of range";
    if (traits->kind == YARD_LINK &&
        !(yard_layers_hold(layers, traits->link.from) && yard_layers_hold(layers, traits->link.to)))
        return "from and to must be in the world";
    if (is_hex && traits->profile.diagonal != YARD_DIAGONAL_CLEAR)
        return "diagonal is for square grids only";
    if (!is_hex && traits->profile.charges_entry && traits->profile.diagonal != YARD_DIAGONAL_NEVER)
        return "charge: enter needs a hex grid or diagonal: never";
    return NULL;
}

static yard_status check_placing(const editor *edit, const yard_change *change)
{
    const char *misfit = yard_feature_misfit(change->feature, &edit->layers);
    if (misfit)
        return REFUSE(edit, YARD_ERR_INVALID, "%s", misfit);
    return change->feature->traits.kind != YARD_FENCE ||
                   yard_edges_check(change, &edit->layers, edit->error)
               ? YARD_OK
               : YARD_ERR_INVALID;
}

static yard_status check_changes(editor *edit, const yard_change *changes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        edit->error->change = i;
        if (!yard_shape_valid(&changes[i].shape))
            return REFUSE(edit, YARD_ERR_INVALID, "its shape is out of range");
        if ((changes[i].takes_data || changes[i].height_data) &&
            changes[i].shape.kind != YARD_SHAPE_RECT)
            return REFUSE(edit, YARD_ERR_INVALID, "only a rect can take data");
        if (!yard_layers_have_floor(&edit->layers, changes[i].floor))
            return REFUSE(edit, YARD_ERR_INVALID, "the world has no floor %d; its last is %d",
                          changes[i].floor, edit->layers.floors.count - 1);
        if (changes[i].sets_height && !edit->layers.heights)
            return REFUSE(edit, YARD_ERR_INVALID, "the world was created without heights");
        yard_status status =
            changes[i].action == YARD_PLACE ? check_placing(edit, &changes[i]) : YARD_OK;
        if (status != YARD_OK)
            return status;
        edit->shape_work +=
            yard_shape_work(&changes[i].shape, edit->layers.grid, edit->layers.bounds) *
            (changes[i].sets_height ? YARD_HEIGHT_BYTES : 1);
        if (!yard_pace_add(&edit->pace, NS_PER_CHANGE))
            return YARD_STOPPED;
    }
    return check_work(edit, 0);
}

/* Areas, fences, ramps and links share their names. */
static const yard_feature *find_named(const editor *edit, const char *name)
{
    const yard_feature *found = NULL;
    for (int kind = 0; !found && kind < YARD_PROFILE; kind++)
        found = yard_name_map_find(edit->layers.features[kind], name);
    return found;
}

/* `replacement` has the same name, kind and cells, or is NULL. */
static bool replace(editor *edit, const yard_feature *old, const yard_feature *replacement)
{
    return yard_overlay_replace(&edit->overlay, old, replacement) &&
           yard_name_map_set(&edit->layers.features[old->traits.kind], old->name, replacement);
}

static yard_status place(editor *edit, const yard_change *change)
{
    yard_traits traits = change->feature->traits;
    const char *name = change->feature->name;
    const yard_feature *old = traits.kind == YARD_PROFILE ? NULL : find_named(edit, name);
    traits.box = (yard_rect){0};
    traits.area.is_layer = change->takes_data;
    edit->places_layer |= change->takes_data;
    if ((old && !replace(edit, old, NULL)) || !draw(edit, change, yard_pen_enclose, &traits.box))
        return yard_pace_status(&edit->pace, false);
    shape_drawing drawing = {edit, change, yard_feature_copy(change->feature, traits)};
    bool ok = drawing.feature && draw(edit, change, mask, &drawing) &&
              yard_name_map_set(&edit->layers.features[traits.kind], name, drawing.feature);
    const bool conflicts = ok && traits.fence.is_ramp &&
                           !yard_ramp_check(drawing.feature, edit->overlay.root, &edit->layers,
                                            &edit->pace, edit->error);
    yard_feature_release(drawing.feature);
    if (conflicts)
        return YARD_ERR_INVALID;
    if (yard_name_map_count(edit->layers.features[YARD_LINK]) > YARD_MAX_LINKS)
        return REFUSE(edit, YARD_ERR_TOO_LARGE, "a world may have %d links", YARD_MAX_LINKS);
    return yard_pace_status(&edit->pace, ok);
}

static yard_status switch_or_remove(editor *edit, const yard_change *change)
{
    const yard_feature *old = find_named(edit, change->feature->name);
    if (!old)
        return REFUSE(edit, YARD_ERR_INVALID, "there is no area, link, fence or ramp \"%s\"",
                      change->feature->name);
    if (change->action == YARD_REMOVE)
        return yard_pace_status(&edit->pace, replace(edit, old, NULL));
    yard_traits traits = old->traits;
    traits.is_off = change->feature->traits.is_off;
    const yard_feature *switched = yard_feature_copy(old, traits);
    bool ok = switched && replace(edit, old, switched);
    yard_feature_release(switched);
    return yard_pace_status(&edit->pace, ok);
}

static yard_status apply(editor *edit, const yard_change *change)
{
    if (!yard_pace_add(&edit->pace, change->action == YARD_PAINT ? NS_PER_CHANGE : NS_PER_FEATURE))
        return YARD_STOPPED;
    if (change->action == YARD_PAINT)
        return yard_pace_status(&edit->pace,
                                draw(edit, change, paint, &(shape_drawing){edit, change, NULL}));
    edit->feature_changes++;
    yard_status status =
        change->action == YARD_PLACE ? place(edit, change) : switch_or_remove(edit, change);
    return status == YARD_OK ? check_work(edit, edit->overlay.work) : status;
}

static yard_status check_tally(editor *edit, const yard_layers *before, const yard_change *changes,
                               size_t count)
{
    uint64_t work;
    return yard_tally_work(before, changes, count, YARD_MAX_EDIT_WORK - edit->shape_work,
                           &edit->pace, &work)
               ? check_work(edit, work)
               : yard_pace_status(&edit->pace, false);
}

yard_status yard_snapshot_edit(const yard_snapshot *from, const yard_change *changes, size_t count,
                               yard_snapshot **out, yard_edit_error *error)
{
    return yard_snapshot_edit_until(from, changes, count, (yard_stop){0}, out, error);
}

yard_status yard_snapshot_edit_until(const yard_snapshot *from, const yard_change *changes,
                                     size_t count, yard_stop stop, yard_snapshot **out,
                                     yard_edit_error *error)
{
    yard_edit_error unwanted;
    yard_block world = yard_layers_block(&from->layers);
    editor edit = {
        .layers = yard_layers_retain(&from->layers),
        .terrain = {.root = &edit.layers.terrain, .world = world},
        .heights = {.root = &edit.layers.heights, .world = yard_layers_height_block(&from->layers)},
        .overlay = {from->layers.overlay, world, 0, &edit.pace},
        .pace.stop = stop,
        .error = error ? error : &unwanted};
    edit.layers.overlay = NULL;
    yard_status status = check_changes(&edit, changes, count);
    bool is_tallied = false;
    for (size_t i = 0; status == YARD_OK && i < count; i++) {
        edit.error->change = i;
        if (!is_tallied && edit.overlay.work > UNTALLIED_WORK) {
            is_tallied = true;
            status = check_tally(&edit, &from->layers, changes, count);
        }
        status = status == YARD_OK ? apply(&edit, &changes[i]) : status;
    }
    edit.layers.overlay = edit.overlay.root;
    if (status != YARD_OK) {
        *out = NULL;
        yard_layers_release(&edit.layers);
        return status;
    }
    yard_overlay_seal(&edit.layers.overlay);
    size_t copied_tiles = yard_terrain_seal(&edit.layers.terrain);
    if (edit.layers.heights)
        copied_tiles += yard_terrain_seal(&edit.layers.heights);
    /* A cost layer is drawn whole, but sealing shares the tiles that are as they were. */
    size_t overlay_bytes = edit.places_layer
                               ? yard_overlay_added_bytes(from->layers.overlay, edit.layers.overlay)
                               : edit.overlay.work;
    status = yard_snapshot_wrap(edit.layers, out);
    if (status == YARD_OK) {
        (*out)->added_bytes += copied_tiles * BYTES_PER_COPIED_TILE +
                               edit.feature_changes * BYTES_PER_FEATURE + overlay_bytes;
        (*out)->line = from->line;
        (*out)->parent_line = from->parent_line;
        (*out)->origin = from->origin;
        (*out)->serial = from->serial + 1;
    }
    return status;
}

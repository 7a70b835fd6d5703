#include "maps/world/archive/features.h"

#include <stdlib.h>

#include "maps/world/edges.h"

typedef enum { FEATURE, NAME_MAP, OVERLAY, EXTENDED_FEATURE, PENALTIES, RECORD_KINDS } record_kind;

enum {
    TEXTS = 4,
    HAS_FRAME = 256,
    MAX_NAME_MAP_DEPTH = 200, /* far past what hashed ranks ever give */
};

/* The writers return a record's place in the list, from 1, or 0 for none. */

static uint32_t put_feature(yard_writer *out, const yard_feature *feature)
{
    uint32_t place = yard_write_find_record(out, feature->hash);
    if (place)
        return place;
    uint32_t extension[YARD_EXTENDED_TRAIT_COUNT];
    size_t extended = yard_traits_extension(&feature->traits, extension);
    yard_write_number(out, extended ? EXTENDED_FEATURE : FEATURE);
    if (extended) {
        out->is_extended = true;
        yard_write_number(out, (uint32_t)extended);
        yard_write_numbers(out, extension, extended);
    }
#define WRITE(trait) yard_write_number(out, (uint32_t)feature->traits.trait);
    YARD_STORED_TRAITS(WRITE)
    yard_write_number(out, feature->costs != NULL);
    for (int terrain = 0; feature->costs && terrain < YARD_TERRAINS; terrain++)
        yard_write_number(out, feature->costs[terrain]);
    const char *const texts[TEXTS] = {feature->name, feature->only, feature->except, feature->tags};
    for (int i = 0; i < TEXTS; i++) {
        yard_write_number(out, (uint32_t)strlen(texts[i]) + 1);
        yard_write_bytes(out, texts[i], strlen(texts[i]) + 1);
    }
    return yard_write_end_record(out, feature->hash);
}

static uint32_t put_name_map(yard_writer *out, const yard_name_map *node)
{
    uint32_t place = node ? yard_write_find_record(out, yard_name_map_hash(node)) : 0;
    if (place || !node)
        return place;
    uint32_t numbers[] = {NAME_MAP, put_feature(out, node->feature), 0, 0};
    for (int side = 0; side < 2; side++)
        numbers[2 + side] = put_name_map(out, node->sides[side]);
    yard_write_numbers(out, numbers, YARD_COUNT_OF(numbers));
    return yard_write_end_record(out, yard_name_map_hash(node));
}

static uint32_t put_penalties(yard_writer *out, const yard_terrain *tile)
{
    uint32_t place = tile ? yard_write_find_record(out, yard_terrain_hash(tile)) : 0;
    if (place || !tile)
        return place;
    yard_write_number(out, PENALTIES);
    yard_write_bytes(out, tile->cells, YARD_TILE_CELLS);
    return yard_write_end_record(out, yard_terrain_hash(tile));
}

static uint32_t put_overlay(yard_writer *out, const yard_overlay *node)
{
    uint32_t place = node ? yard_write_find_record(out, yard_overlay_hash(node)) : 0;
    if (place || !node)
        return place;
    uint32_t numbers[] = {OVERLAY, 0, 0, (uint32_t)node->masks.count};
    for (int half = 0; half < 2; half++)
        numbers[1 + half] = put_overlay(out, node->halves[half]);
    for (size_t i = 0; i < node->masks.count; i++) {
        put_feature(out, node->masks.items[i].feature);
        put_penalties(out, node->masks.items[i].penalties);
    }
    yard_write_numbers(out, numbers, YARD_COUNT_OF(numbers));
    for (size_t i = 0; i < node->masks.count; i++) {
        const yard_mask *mask = &node->masks.items[i];
        yard_write_number(out, put_feature(out, mask->feature));
        yard_write_number(out, mask->axis);
        yard_write_numbers(out, mask->rows, YARD_TILE);
        if (mask->penalties)
            yard_write_number(out, put_penalties(out, mask->penalties));
    }
    return yard_write_end_record(out, yard_overlay_hash(node));
}

static void put_geometry(yard_writer *out, const yard_layers *world)
{
    bool has_frame = !yard_frame_is_unit(world->frame);
    yard_write_number(out, world->grid + (has_frame ? HAS_FRAME : 0));
    if (!has_frame)
        return;
    out->is_extended = true;
    yard_write_real(out, world->frame.cell_size);
    yard_write_real(out, world->frame.offset.x);
    yard_write_real(out, world->frame.offset.y);
}

void yard_features_write(yard_writer *out, yard_snapshot *const *snapshots, size_t count,
                         uint32_t record_count)
{
    yard_write_list_start(out, record_count);
    for (size_t i = 0; i < count; i++) {
        put_overlay(out, snapshots[i]->layers.overlay);
        for (int kind = 0; kind < YARD_FEATURE_KINDS; kind++)
            put_name_map(out, snapshots[i]->layers.features[kind]);
    }
    for (size_t i = 0; i < count; i++) {
        put_geometry(out, &snapshots[i]->layers);
        yard_write_number(out, put_overlay(out, snapshots[i]->layers.overlay));
        for (int kind = 0; kind < YARD_FEATURE_KINDS; kind++)
            yard_write_number(out, put_name_map(out, snapshots[i]->layers.features[kind]));
    }
}

/* One of the four is a reference. The first record has none, and stands for "none". */
typedef struct {
    const yard_feature *feature;
    yard_name_map *name_map;
    yard_overlay *overlay;
    yard_terrain *penalties;
    int depth;
    const char *first_name, *last_name; /* in a name map */
    yard_rect box;                      /* around those of its features */
    /* An overlay's. Forks share most, so each remembers the last check of its ramps. */
    uint32_t halves[2];
    bool has_ramps;
    const yard_layers *checked_in;
    yard_block checked_at;
    uint64_t balance;
} record;

typedef YARD_ARRAY(record) record_list;

/* The next number must name a record of this kind, or none where that can be. */
static record *take_record(yard_reader *in, const record_list *records, record_kind kind)
{
    uint32_t index = yard_read_index(in, records->count);
    record *named = &records->items[index];
    const void *const parts[] = {named->feature, named->name_map,
                                 named->overlay, [PENALTIES] = named->penalties};
    yard_read_require(in, parts[kind] || (index == 0 && (kind == NAME_MAP || kind == OVERLAY)));
    return named;
}

static const char *take_text(yard_reader *in)
{
    uint32_t size = yard_read_number(in);
    const char *text = (const char *)yard_read_bytes(in, size);
    yard_read_require(in, text && strnlen(text, size) + 1 == size);
    return text;
}

static bool is_near_origin(yard_rect box)
{
    yard_rect largest = {0, 0, YARD_MAX_SIDE + 1,
                         YARD_MAX_FLOORS * (YARD_MAX_SIDE + YARD_FLOOR_GAP)};
    return yard_rect_holds(largest, (yard_cell){box.x, box.y}) &&
           yard_rect_holds(largest, (yard_cell){box.width, box.height});
}

static void take_feature(yard_reader *in, bool is_extended, record *read)
{
    uint16_t costs[YARD_TERRAINS];
    yard_feature model = {0};
    uint32_t extended = is_extended ? yard_read_index(in, YARD_EXTENDED_TRAIT_COUNT + 1) : 0;
    uint32_t extension[YARD_EXTENDED_TRAIT_COUNT] = {0};
    for (uint32_t i = 0; i < extended; i++)
        extension[i] = yard_read_number(in);
    const uint32_t *next = extension;
#define COPY(trait) model.traits.trait = (__typeof__(model.traits.trait))*next++;
    YARD_EXTENDED_TRAITS(COPY)
#define READ(trait) model.traits.trait = (__typeof__(model.traits.trait))yard_read_number(in);
    YARD_STORED_TRAITS(READ)
    model.costs = yard_read_number(in) ? costs : NULL;
    for (int terrain = 0; model.costs && terrain < YARD_TERRAINS; terrain++)
        costs[terrain] = (uint16_t)yard_read_index(in, YARD_MAX_COST + 1);
    model.name = take_text(in);
    model.only = take_text(in);
    model.except = take_text(in);
    model.tags = take_text(in);
    if (yard_read_require(in, yard_feature_valid(&model) && is_near_origin(model.traits.box)))
        read->feature = yard_feature_copy(&model, model.traits);
    yard_read_got_memory(in, read->feature);
}

static void take_name_map(yard_reader *in, const record_list *records, record *read)
{
    const yard_feature *feature = take_record(in, records, FEATURE)->feature;
    const record *before = take_record(in, records, NAME_MAP);
    const record *after = take_record(in, records, NAME_MAP);
    read->depth = 1 + yard_max(before->depth, after->depth);
    if (!yard_read_require(in, read->depth <= MAX_NAME_MAP_DEPTH))
        return;
    uint32_t kind = feature->traits.kind;
    yard_read_require(in, !before->name_map || (before->name_map->feature->traits.kind == kind &&
                                                strcmp(before->last_name, feature->name) < 0));
    yard_read_require(in, !after->name_map || (after->name_map->feature->traits.kind == kind &&
                                               strcmp(feature->name, after->first_name) < 0));
    read->box = yard_rect_around(yard_rect_around(before->box, after->box), feature->traits.box);
    read->first_name = before->name_map ? before->first_name : feature->name;
    read->last_name = after->name_map ? after->last_name : feature->name;
    read->name_map = yard_name_map_node(feature, yard_name_map_retain(before->name_map),
                                        yard_name_map_retain(after->name_map));
    yard_read_got_memory(in, read->name_map);
}

static void take_penalties(yard_reader *in, record *read)
{
    const uint8_t *bytes = yard_read_bytes(in, YARD_TILE_CELLS);
    read->penalties = bytes ? yard_terrain_tile(bytes) : NULL;
    yard_read_got_memory(in, read->penalties);
}

static void take_overlay(yard_reader *in, const record_list *records, record *read)
{
    read->overlay = yard_overlay_create();
    if (!yard_read_got_memory(in, read->overlay))
        return;
    for (int half = 0; half < 2; half++) {
        const record *below = take_record(in, records, OVERLAY);
        yard_read_require(in, below->depth < YARD_MAX_STACK_LEVELS);
        read->halves[half] = (uint32_t)(below - records->items);
        read->has_ramps |= below->has_ramps;
        read->overlay->halves[half] = yard_overlay_retain(below->overlay);
        read->depth = yard_max(read->depth, below->depth + 1);
    }
    for (uint32_t left = yard_read_number(in); in->status == YARD_OK && left > 0; left--) {
        yard_mask mask = {.feature = take_record(in, records, FEATURE)->feature};
        const bool is_ramp = mask.feature && mask.feature->traits.fence.is_ramp;
        read->has_ramps |= is_ramp;
        mask.axis =
            yard_read_index(in, is_ramp ? yard_ramp_axis(0, YARD_MAX_FLOORS) : YARD_DIRECTIONS / 2);
        for (int y = 0; y < YARD_TILE; y++)
            mask.rows[y] = yard_read_number(in);
        if (mask.feature && mask.feature->traits.area.is_layer)
            mask.penalties = take_record(in, records, PENALTIES)->penalties;
        if (yard_read_require(in, mask.feature && mask.feature->traits.kind <= YARD_FENCE) &&
            yard_read_got_memory(in, YARD_PUSH(read->overlay->masks, mask)))
            yard_mask_retain(&mask);
    }
    yard_overlay_seal(&read->overlay);
}

static bool fits_world(void *world, const yard_feature *feature)
{
    return !yard_feature_misfit(feature, world);
}

static void take_geometry(yard_reader *in, yard_layers *world)
{
    uint32_t number = yard_read_index(in, HAS_FRAME + YARD_GRIDS);
    if (yard_read_require(in, number % HAS_FRAME < YARD_GRIDS))
        world->grid = number % HAS_FRAME;
    if (number < HAS_FRAME)
        return;
    world->frame.cell_size = yard_read_real(in);
    world->frame.offset.x = yard_read_real(in);
    world->frame.offset.y = yard_read_real(in);
    yard_read_require(in, yard_frame_is_valid(world->frame));
}

static bool is_same_rect(yard_rect a, yard_rect b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

static bool have_equal_cells(const yard_layers *a, const yard_layers *b)
{
    return is_same_rect(a->bounds, b->bounds) && a->grid == b->grid &&
           a->floors.count == b->floors.count;
}

/* Also sets the overlay's `balance`, as yard_ramp_masks_check counts it. */
static bool check_ramps(record *records, record *node, yard_block block, const yard_layers *world)
{
    if (!node->has_ramps || (node->checked_in && is_same_rect(node->checked_at, block) &&
                             have_equal_cells(node->checked_in, world)))
        return true;
    uint64_t balance = 0;
    const yard_rect cells = yard_block_cells(block);
    if (yard_block_is_tile(block) &&
        !yard_ramp_masks_check(node->overlay, (yard_cell){cells.x, cells.y}, world, &balance))
        return false;
    for (int half = 0; !yard_block_is_tile(block) && half < 2; half++) {
        record *below = &records[node->halves[half]];
        if (!check_ramps(records, below, yard_block_half(block, half), world))
            return false;
        balance += below->balance;
    }
    node->checked_in = world;
    node->checked_at = block;
    node->balance = balance;
    return true;
}

static void take_world(yard_reader *in, const record_list *records, yard_layers *world)
{
    take_geometry(in, world);
    record *overlay = take_record(in, records, OVERLAY);
    world->overlay = yard_overlay_retain(overlay->overlay);
    yard_read_require(in, check_ramps(records->items, overlay, yard_layers_block(world), world) &&
                              overlay->balance == 0);
    const yard_rect stack = yard_stack_cells(world->floors, world->bounds);
    for (uint32_t kind = 0; kind < YARD_FEATURE_KINDS; kind++) {
        const record *names = take_record(in, records, NAME_MAP);
        yard_name_map *root = names->name_map;
        yard_read_require(in, is_same_rect(yard_rect_around(stack, names->box), stack));
        yard_read_require(in, !root || root->feature->traits.kind == kind);
        world->features[kind] = yard_name_map_retain(root);
    }
    yard_read_require(in, yard_name_map_count(world->features[YARD_LINK]) <= YARD_MAX_LINKS &&
                              yard_name_map_each(world->features[YARD_LINK], fits_world, world) &&
                              yard_name_map_each(world->features[YARD_PROFILE], fits_world, world));
}

void yard_features_read(yard_reader *in, yard_layers *worlds, size_t count)
{
    record_list records = {0};
    yard_read_got_memory(in, YARD_PUSH(records, (record){0}));
    uint32_t left = yard_read_number(in);
    while (left-- > 0 && yard_read_got_memory(in, YARD_RESERVE(records, records.count + 1))) {
        record read = {0};
        record_kind kind = yard_read_index(in, RECORD_KINDS);
        if (kind == FEATURE || kind == EXTENDED_FEATURE)
            take_feature(in, kind == EXTENDED_FEATURE, &read);
        else if (kind == NAME_MAP)
            take_name_map(in, &records, &read);
        else if (kind == PENALTIES)
            take_penalties(in, &read);
        else
            take_overlay(in, &records, &read);
        records.items[records.count++] = read;
    }
    for (size_t i = 0; in->status == YARD_OK && i < count; i++)
        take_world(in, &records, &worlds[i]);
    for (size_t i = 0; i < records.count; i++) {
        yard_feature_release(records.items[i].feature);
        yard_name_map_release(records.items[i].name_map);
        yard_overlay_release(records.items[i].overlay);
        yard_terrain_release(records.items[i].penalties);
    }
    free(records.items);
}

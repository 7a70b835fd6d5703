#include "workers/replica/request.h"

#include <inttypes.h>
#include <string.h>

#include "workers/protocol/coordinates.h"
#include "workers/protocol/shapes.h"
#include "workers/replica/checkpoint.h"

static bool read_once(yard_json value, void *target)
{
    size_t length = yard_value_string_size(value.value);
    ((yard_edit_request *)target)->once = yard_value_string(value.value);
    return (length > 0 && length <= YARD_MAX_NAME) ||
           yard_json_refuse(value, YARD_BAD_REQUEST, "expected a string of 1 to 128 bytes");
}

static bool check_side(yard_json place, double side, const yard_limits *limits)
{
    return side <= (double)limits->max_side ||
           yard_json_refuse(place, YARD_TOO_LARGE, "over the limit of %" PRId64, limits->max_side);
}

static bool read_side(yard_json value, void *target)
{
    yard_edit_request *request = target;
    int64_t side = 0;
    bool ok = check_side(value, yard_value_number(value.value), &request->limits) &&
              yard_json_integer(value, 1, request->limits.max_side, &side);
    *(strcmp(value.key, "width") == 0 ? &request->bounds.width : &request->bounds.height) =
        (int32_t)side;
    return ok;
}

static bool read_origin(yard_json value, void *target)
{
    yard_rect *bounds = &((yard_edit_request *)target)->bounds;
    yard_absolute_cell origin = {0, 0, 0};
    if (yard_value_count(value.value) != 2)
        return yard_json_refuse(value, YARD_BAD_REQUEST, "expected [x, y]");
    bool ok = yard_json_cell(value, &origin) && yard_check_coordinates(value, origin);
    bounds->x = origin.x;
    bounds->y = origin.y;
    return ok;
}

static bool read_changes(yard_json list, void *target)
{
    yard_edit_request *request = target;
    return yard_changes_read(list, (size_t)request->limits.max_changes, &request->changes);
}

static bool finish_create(const yard_json *body, void *target)
{
    const yard_edit_request *request = target;
    return !request->has_up || request->has_heights ||
           yard_json_refuse(yard_json_at(body, "up"), YARD_BAD_REQUEST, "it needs heights: true");
}

static bool finish_restore(const yard_json *body, void *target)
{
    const yard_edit_request *request = target;
    return (request->offset == 0 && !request->more) || request->upload.text[0] ||
           yard_json_refuse(yard_json_at(body, "upload"), YARD_BAD_REQUEST, "missing");
}

// clang-format off
#define IN(member) YARD_MEMBER(yard_edit_request, member)
#define REPLACE \
    {"replace", YARD_OPTION_FLAG, IN(replace), .help = "overwrite a world of the same name"}
#define TTL \
    {"ttl_ms", YARD_OPTION_INTEGER, IN(ttl_ms), "delete the world this long after its last edit", \
     .min = 1, .max = 0x1p53}
#define CHANGES \
    {"changes", YARD_OPTION_CUSTOM, .help = "applied in order, all or none", \
     .read = read_changes, .definition = "changes"}
#define SIDE(name) \
    {name, YARD_OPTION_INTEGER, .help = "in cells", .min = 1, .max = YARD_MAX_SIDE, \
     .required = true, .read = read_side}

/* `once` is read before the rest, since some refusals are remembered under it. */
static const yard_option_row shared_rows[] = {
    {"op", YARD_OPTION_TAG, .help = "the operation"},
    {"once", YARD_OPTION_CUSTOM, .help = "a token that makes it safe to send the edit again",
     .read = read_once, .definition = "once"},
    {"world", YARD_OPTION_NAME, IN(world), "the world's name", .required = true},
    {"if_version", YARD_OPTION_ID, IN(if_version), "fail unless the world is at this version",
     .given = IN(has_if_version)},
    {"coordinates", YARD_OPTION_CHOICE, IN(is_in_world),
     "whether its changes are in cells or in the game's units", .choices = YARD_COORDINATE_NAMES},
};
static const yard_option_table of_partition = {.rows = shared_rows, .row_count = 2};
static const yard_option_table of_world = {YARD_ROWS(shared_rows)};

static const yard_option_row create_rows[] = {
    REPLACE,
    TTL,
    {"fill", YARD_OPTION_INTEGER, IN(fill), "the terrain of every cell", .max = UINT8_MAX,
     .given = IN(has_fill)},
    {"grid", YARD_OPTION_CHOICE, IN(grid), "squares, or a layout of hexagons",
     .choices = YARD_GRID_NAMES},
    SIDE("width"),
    SIDE("height"),
    {"floors", YARD_OPTION_INTEGER, IN(floors), "how many floors of that size it has",
     .min = 1, .max = YARD_MAX_FLOORS, .default_value = 1},
    {"heights", YARD_OPTION_FLAG, IN(has_heights),
     .help = "each cell has a height, and positions in world coordinates have three numbers"},
    {"up", YARD_OPTION_CHOICE, IN(is_z_up), "which of those numbers is the height",
     .choices = "y z", .given = IN(has_up)},
    {"origin", YARD_OPTION_CUSTOM, .help = "the coordinates of the top-left cell",
     .read = read_origin, .definition = "point"},
    {"cell_size", YARD_OPTION_NUMBER, IN(frame.cell_size), "a cell's width in the game's units",
     .min = YARD_MIN_CELL_SIZE, .max = YARD_MAX_CELL_SIZE, .default_value = 1},
    {"offset", YARD_OPTION_POINT, IN(frame.offset),
     "the position of cell [0, 0]'s top-left corner, or on hexes its centre",
     .max = YARD_MAX_OFFSET},
    CHANGES,
};

static const yard_option_row fork_rows[] = {
    {"from", YARD_OPTION_NAME, IN(from), "the world to copy", .required = true},
    REPLACE,
    TTL,
    CHANGES,
};

static const yard_option_row import_rows[] = {REPLACE, TTL, CHANGES};

static const yard_option_row edit_rows[] = {
    {"accept_loss", YARD_OPTION_FLAG, IN(accept_loss),
     .help = "take a world that has lost edits as it is"},
    CHANGES,
};

static const yard_option_row restore_rows[] = {
    REPLACE,
    {"upload", YARD_OPTION_NAME, IN(upload), .help = "names a file that comes in parts"},
    {"offset", YARD_OPTION_INTEGER, IN(offset), "where this part begins in the file",
     .max = YARD_MAX_UPLOAD_BYTES},
    {"more", YARD_OPTION_FLAG, IN(more), .help = "more parts follow"},
};

static const yard_option_table tables[] = {
    [YARD_WORLD_CREATE] = {"world.create", "Creates a world, from either fill or the entry's data.",
        sizeof(yard_edit_request), YARD_ROWS(create_rows), &of_world, finish_create},
    [YARD_WORLD_FORK] = {"world.fork", "Makes an independent copy of a world.",
        sizeof(yard_edit_request), YARD_ROWS(fork_rows), .base = &of_world},
    [YARD_WORLD_EDIT] = {"world.edit", "Applies changes in order, all or none.",
        sizeof(yard_edit_request), YARD_ROWS(edit_rows), .base = &of_world},
    [YARD_WORLD_DELETE] = {"world.delete", "Deletes a world.",
        sizeof(yard_edit_request), shared_rows, .base = &of_world},
    [YARD_PARTITION_CONFIGURE] = {"partition.configure", "Sets the partition's limits.",
        sizeof(yard_limits), YARD_ROWS(yard_limit_rows), .base = &of_partition},
    [YARD_PARTITION_RESTORE] = {"partition.restore", "Adds the saved worlds in the entry's data.",
        sizeof(yard_edit_request), YARD_ROWS(restore_rows), &of_partition, finish_restore},
    [YARD_WORLD_IMPORT] = {"world.import", "Creates a world from the exported one in the data.",
        sizeof(yard_edit_request), YARD_ROWS(import_rows), .base = &of_world},
};
// clang-format on

const yard_option_table *yard_edit_table(size_t number)
{
    return number < YARD_COUNT_OF(tables) ? &tables[number] : NULL;
}

bool yard_edit_request_read(const yard_json *body, yard_bytes data, yard_edit_request *request)
{
    size_t op;
    if (!yard_table_choose(body, "op", yard_edit_table, &op))
        return false;
    request->op = (yard_edit_op)op;
    if (op == YARD_WORLD_CREATE)
        yard_table_init(&tables[op], request);
    void *target = op == YARD_PARTITION_CONFIGURE ? (void *)&request->limits : request;
    if (!yard_table_read(&tables[op], body, target, request))
        return false;
    if (op != YARD_PARTITION_RESTORE && op != YARD_WORLD_IMPORT)
        return op == YARD_WORLD_CREATE ||
               yard_changes_give_data(&request->changes, data, body->fault);
    yard_fault cause;
    return request->offset > 0 || yard_checkpoint_check_format(data, &cause) ||
           yard_refuse(body->fault, cause.code, "data: %s", cause.message);
}

static bool read_parsed_changes(const yard_json *body, json_t *changes, yard_edit_request *request)
{
    const yard_json list = {yard_document_copy(changes), body->fault, body, .key = "changes"};
    const bool ok = list.value ? read_changes(list, request) : yard_refuse_for_memory(body->fault);
    yard_document_free(list.value);
    return ok;
}

bool yard_edit_request_complete(yard_edit_request *request, const char *world, json_t *changes,
                                yard_fault *fault)
{
    const yard_json body = {.fault = fault};
    yard_rect bounds = request->bounds;
    if (!yard_name_valid(yard_bytes_of(world)))
        return yard_refuse(fault, YARD_BAD_REQUEST, "world: expected a name of " YARD_NAME_RULE);
    memcpy(request->world.text, world, strlen(world) + 1);
    return check_side(yard_json_at(&body, "width"), bounds.width, &request->limits) &&
           check_side(yard_json_at(&body, "height"), bounds.height, &request->limits) &&
           yard_check_coordinates(yard_json_at(&body, "origin"),
                                  (yard_absolute_cell){bounds.x, bounds.y, 0}) &&
           (!changes || read_parsed_changes(&body, changes, request));
}

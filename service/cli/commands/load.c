/* `load`: a world from a map file. */

#include "service/cli/drawing.h"
#include "service/cli/map_file.h"

static void print_loaded(const yard_call *call, const yard_map *map, const json_t *reply)
{
    printf("loaded %s, %d x %d, ", call->words[0], map->width, map->height);
    if (call->settings.partitions.count == 1)
        printf("as version %s\n", json_string_value(json_object_get(reply, "version")));
    else
        printf("into %zu partitions\n", call->settings.partitions.count);
    yard_print_map_summary(map);
}

static bool draw_loaded(const yard_call *call, yard_session *session, const json_t *reply)
{
    yard_view view = yard_view_of(session, reply);
    view.world = call->words[0];
    return yard_call_floor(call, &view.floor) && yard_call_draw_world(call, view);
}

/* In every partition, since a fork must be in the same one as its base. */
static bool create_world(const yard_call *call, const yard_map *map)
{
    const yard_strings *partitions = &call->settings.partitions;
    yard_session session;
    bool ok = yard_session_connect_all(&session, call);
    for (; ok && session.partition < partitions->count; session.partition++) {
        json_auto_t *reply = yard_session_create_world(&session, call->words[0], map,
                                                       yard_call_option(call, "replace"));
        ok = reply != NULL;
        if (!ok && partitions->count > 1)
            yard_complain("stopped at the partition %s, with %zu of %zu loaded",
                          partitions->items[session.partition], session.partition,
                          partitions->count);
        if (ok && session.partition + 1 == partitions->count) {
            print_loaded(call, map, reply);
            ok = draw_loaded(call, &session, reply);
        }
    }
    yard_session_close(&session);
    return ok;
}

/* Gives the request to the worker's own code, in a partition with the default limits. */
static bool rehearse(const yard_call *call, const yard_map *map, bool as_json)
{
    /* The request is printed even if it is refused, as the refusal points into it. */
    if (as_json && !yard_print_map_request(map, call->words[0]))
        return false;
    yard_session session;
    json_auto_t *reply = yard_session_rehearse(&session, call->words[0], map);
    if (reply && !as_json) {
        printf("would load %s, %d x %d\n", call->words[0], map->width, map->height);
        yard_print_map_summary(map);
    }
    const bool ok = reply && draw_loaded(call, &session, reply);
    yard_session_close(&session);
    return ok;
}

static int load(yard_call *call)
{
    bool is_dry = yard_call_option(call, "dry-run");
    bool as_json = yard_call_option(call, "json");
    if (as_json && !is_dry)
        return yard_call_misuse(call, "--json goes with --dry-run");
    if (!yard_check_map_flags(call, true) || !yard_check_drawing_flags(call))
        return YARD_EXIT_USAGE;
    yard_map map;
    if (!yard_read_map(call->words[1], call, &map))
        return YARD_EXIT_FAILED;
    bool ok = is_dry ? rehearse(call, &map, as_json) : create_world(call, &map);
    yard_map_free(&map);
    return ok ? YARD_EXIT_OK : YARD_EXIT_FAILED;
}

const yard_command yard_command_load = {
    .name = "load",
    .usage = "WORLD FILE [FLAGS]",
    .summary = "Create a world from a Tiled, LDtk, PNG, CSV, text, Moving AI, mesh, world or "
               "exported file.",
    .min_words = 2,
    .max_words = 2,
    .options = (const yard_option[]){YARD_REPLACE_OPTION,
                                     {"dry-run", NULL,
                                      "only check the file and say what it holds; needs no Redis"},
                                     {"json", NULL, "with --dry-run, print the request"},
                                     YARD_DRAWING_OPTIONS("world"),
                                     YARD_TIMEOUT_OPTION,
                                     YARD_MAP_OPTIONS,
                                     {0}},
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = load,
};

/* `load`: a world from a map file. */

#include "service/cli/connection.h"
#include "service/cli/map_file.h"
#include "service/cli/session.h"

static bool create_world(const yard_call *call, const yard_map *map)
{
    yard_session session;
    json_auto_t *reply = yard_session_connect(&session, call)
                             ? yard_session_create_world(&session, call->words[0], map,
                                                         yard_call_option(call, "replace"))
                             : NULL;
    if (reply) {
        printf("loaded %s, %d x %d, as version %s\n", call->words[0], map->width, map->height,
               json_string_value(json_object_get(reply, "version")));
        yard_print_map_summary(map);
    }
    yard_session_close(&session);
    return reply != NULL;
}

/* Gives the request to the worker's own code, in a partition with the default limits. */
static bool rehearse(const yard_call *call, const yard_map *map, bool as_json)
{
    /* The request is printed even if it is refused, as the refusal points into it. */
    if (!yard_call_partition(call) || (as_json && !yard_print_map_request(map, call->words[0])))
        return false;
    bool ok = yard_check_map_request(map, call->words[0]);
    if (ok && !as_json) {
        printf("would load %s, %d x %d\n", call->words[0], map->width, map->height);
        yard_print_map_summary(map);
    }
    return ok;
}

static int load(yard_call *call)
{
    bool is_dry = yard_call_option(call, "dry-run");
    bool as_json = yard_call_option(call, "json");
    if (as_json && !is_dry)
        return yard_call_misuse(call, "--json goes with --dry-run");
    if (!yard_check_map_flags(call, true))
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
    .summary =
        "Create a world from a Tiled, LDtk, PNG, CSV, text or Moving AI map, or a world file.",
    .min_words = 2,
    .max_words = 2,
    .options = (const yard_option[]){YARD_REPLACE_OPTION,
                                     {"dry-run", NULL,
                                      "only check the file and say what it holds; needs no Redis"},
                                     {"json", NULL, "with --dry-run, print the request"},
                                     YARD_TIMEOUT_OPTION,
                                     YARD_MAP_OPTIONS,
                                     {0}},
    .setting_flags = YARD_CLIENT_FLAGS,
    .run = load,
};

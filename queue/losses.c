#include "queue/losses.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "queue/command.h"

enum { RECORDS_PER_CALL = 1000 };

const char *yard_loss_format(yard_id version, yard_hash content, char text[YARD_LOSS_TEXT_SIZE])
{
    char id[YARD_ID_TEXT_SIZE];
    snprintf(text, YARD_LOSS_TEXT_SIZE, "%s %" PRIx64 " %" PRIx64, yard_id_format(version, id),
             content.high, content.low);
    return text;
}

static bool parse(const char *text, yard_loss_record *record)
{
    const char *space = text ? strchr(text, ' ') : NULL;
    if (!space || !yard_id_parse((yard_bytes){text, (size_t)(space - text)}, &record->version))
        return false;
    char *rest;
    record->content.high = strtoull(space, &rest, 16);
    record->content.low = strtoull(rest, NULL, 16);
    return true;
}

bool yard_losses_read(yard_connection *connection, yard_loss_record **records, size_t *count)
{
    *records = NULL;
    *count = 0;
    yard_command_send(connection, "HGETALL", yard_key("losses"));
    yard_auto_reply *reply = yard_command_receive_array(connection, 0);
    if (!reply)
        return false;
    *records = calloc(reply->elements / 2 + 1, sizeof **records);
    for (size_t i = 0; *records && i + 1 < reply->elements; i += 2) {
        yard_loss_record *record = &(*records)[*count];
        yard_reply_copy(reply->element[i], record->key, sizeof record->key);
        *count += parse(reply->element[i + 1]->str, record);
    }
    return *records || yard_connection_fail(connection, "no memory for the record of losses");
}

bool yard_losses_write(yard_connection *connection, const yard_loss_record *records, size_t count)
{
    for (size_t first = 0; first < count; first += RECORDS_PER_CALL) {
        yard_command_add(connection, yard_evalsha(YARD_SCRIPT_LOSSES), yard_key("state"),
                         yard_key("losses"));
        for (size_t i = first; i < count && i < first + RECORDS_PER_CALL; i++) {
            char text[YARD_LOSS_TEXT_SIZE];
            yard_command_add(connection, records[i].is_over ? "delete" : "store", records[i].key,
                             yard_loss_format(records[i].version, records[i].content, text));
        }
        yard_command_end(connection);
        if (!yard_command_receive_number(connection, NULL))
            return false;
    }
    return true;
}

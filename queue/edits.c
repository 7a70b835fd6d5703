#include "queue/edits.h"

#include <stdlib.h>
#include <string.h>

#include "queue/command.h"

/* Redis does nothing else while a script takes a piece. */
enum { CHECKPOINT_PIECE_BYTES = 512 << 10 };

/* Clears the page if the log position that follows it does not come. */
static bool receive_log_position(yard_connection *connection, yard_edit_page *page)
{
    if (yard_log_position_receive(connection, &page->log_position))
        return true;
    yard_entries_clear(&page->edits);
    return false;
}

void yard_edits_ask(yard_connection *connection, yard_id from, bool inclusive, size_t count)
{
    if (inclusive)
        yard_command_send(connection, "XRANGE", yard_key("edits"), from, "+", "COUNT", count);
    else
        yard_command_send(connection, "XRANGE", yard_key("edits"), yard_after(from), "+", "COUNT",
                          count);
    yard_log_position_ask(connection);
}

bool yard_edits_receive(yard_connection *connection, yard_edit_page *page)
{
    return yard_entries_from_range(&page->edits, yard_command_receive(connection)) &&
           receive_log_position(connection, page);
}

bool yard_edits_find_end(yard_connection *connection, yard_id *end)
{
    yard_entries last;
    yard_command_send(connection, "XREVRANGE", yard_key("edits"), "+", "-", "COUNT", "1");
    if (!yard_entries_from_range(&last, yard_command_receive(connection)))
        return false;
    *end = last.count > 0 ? yard_entries_at(&last, 0).stream_id : (yard_id){0};
    yard_entries_clear(&last);
    return true;
}

bool yard_edits_have_lost(yard_connection *connection, yard_id id, bool *is_lost)
{
    yard_edit_page page;
    yard_command_send(connection, "XRANGE", yard_key("edits"), id, id);
    yard_log_position_ask(connection);
    if (!yard_edits_receive(connection, &page))
        return false;
    *is_lost = page.edits.count == 0 && !yard_log_position_has_trimmed(&page.log_position, id);
    yard_entries_clear(&page.edits);
    return true;
}

bool yard_edits_read_skipped(yard_connection *connection, yard_id **ids, size_t *count)
{
    *ids = NULL;
    *count = 0;
    yard_command_send(connection, "ZRANGE", yard_key("skipped"), "0", "-1");
    yard_auto_reply *reply = yard_command_receive_array(connection, 0);
    if (!reply)
        return false;
    *ids = calloc(reply->elements + 1, sizeof **ids);
    for (; *ids && *count < reply->elements; ++*count)
        (*ids)[*count] = yard_reply_id(reply->element[*count]);
    return *ids || yard_connection_fail(connection, "no memory for the skipped edits");
}

static bool receive_truth(yard_connection *connection, bool *truth)
{
    uint64_t number = 0;
    bool ok = yard_command_receive_number(connection, &number);
    *truth = number != 0;
    return ok;
}

bool yard_edits_advance(yard_connection *connection)
{
    yard_command_send(connection, yard_evalsha(YARD_SCRIPT_APPEND), yard_key("edits"), "body",
                      "{\"op\":\"partition.configure\"}");
    return yard_command_receive_number(connection, NULL);
}

bool yard_checkpoint_exists(yard_connection *connection, bool *exists)
{
    yard_command_send(connection, "EXISTS", yard_key("checkpoint"));
    return receive_truth(connection, exists);
}

bool yard_checkpoint_read(yard_connection *connection, char **bytes, size_t *size)
{
    *bytes = NULL;
    *size = 0;
    yard_command_send(connection, "LRANGE", yard_key("checkpoint"), "0", "-1");
    yard_auto_reply *pieces = yard_command_receive_array(connection, 0);
    if (!pieces)
        return false;
    for (size_t i = 0; i < pieces->elements; i++)
        *size += pieces->element[i]->len;
    char *at = *bytes = *size > 0 ? malloc(*size) : NULL;
    for (size_t i = 0; at && i < pieces->elements; i++)
        at = mempcpy(at, pieces->element[i]->str, pieces->element[i]->len);
    return *size == 0 || *bytes || yard_connection_fail(connection, "no memory for the checkpoint");
}

static void add_checkpoint_step(yard_connection *connection, const yard_registration *registration,
                                const char *step)
{
    yard_command_add(connection, yard_evalsha(YARD_SCRIPT_CHECKPOINT), yard_key("state"),
                     yard_key("edits"), yard_key("checkpoint"), yard_key("checkpoint-draft"),
                     yard_key("skipped"), yard_key("refused"), yard_key("workers"),
                     registration->epoch.text, registration->name.text, step);
}

bool yard_checkpoint_begin(yard_connection *connection, const yard_registration *registration,
                           bool *granted)
{
    add_checkpoint_step(connection, registration, "begin");
    yard_command_end(connection);
    return receive_truth(connection, granted);
}

bool yard_checkpoint_write(yard_connection *connection, const yard_registration *registration,
                           yard_checkpoint_place place, yard_bytes checkpoint, bool *stored)
{
    for (size_t done = 0; done < checkpoint.size; done += CHECKPOINT_PIECE_BYTES) {
        size_t rest = checkpoint.size - done;
        add_checkpoint_step(connection, registration, "add");
        yard_command_send(
            connection,
            ((yard_bytes){checkpoint.at + done,
                          rest < CHECKPOINT_PIECE_BYTES ? rest : CHECKPOINT_PIECE_BYTES}));
        if (!receive_truth(connection, stored) || !*stored)
            return yard_connection_is_open(connection);
    }
    add_checkpoint_step(connection, registration, "commit");
    yard_command_send(connection, place.at, place.total, checkpoint.size, place.trims_last);
    return receive_truth(connection, stored);
}

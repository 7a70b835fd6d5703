/* The partition's record of worlds that have lost edits, which its workers share.
 * workers/replica/losses.h says what the records mean. */
#pragma once
#include "maps/base/hash.h"
#include "queue/member.h"

/* The C client replays lost edits and sets `after` without the game's knowledge, so neither is a
 * sign that the game has dealt with a loss. Its name begins with the first of these, and the `id`
 * of a replayed edit with the second. */
#define YARD_REPLAYING_CLIENT "libpathyard"
#define YARD_REPLAY_ID "replay:"

bool yard_client_is_replaying(yard_bytes client);
bool yard_entry_is_replay(const yard_entry *edit);

enum { YARD_LOSS_TEXT_SIZE = YARD_ID_TEXT_SIZE + 2 * 17 };

typedef struct {
    char key[2 * YARD_MAX_NAME + 2]; /* a world's name; or that, a space and a client's */
    yard_id version;
    yard_hash content;
    bool is_over;
} yard_loss_record;

/* As it is stored: the version and the content's halves in hexadecimal, with spaces between.
 * Returns `text`. */
const char *yard_loss_format(yard_id version, yard_hash content, char text[YARD_LOSS_TEXT_SIZE]);

/* Sets *records to an array that the caller frees. */
bool yard_losses_read(yard_connection *connection, yard_loss_record **records, size_t *count);

/* Stores each unless its key has a later version or, if it is over, deletes it. */
bool yard_losses_write(yard_connection *connection, const yard_loss_record *records, size_t count);

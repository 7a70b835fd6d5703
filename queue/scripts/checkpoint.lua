-- Writes a checkpoint in steps, so that a large one does not hold Redis up. `begin` grants one worker
-- the right to write, for a time. `add` appends a piece to the draft. `commit` renames the draft to
-- the checkpoint, and trims the edits that it replaces.
-- ARGV after the step: for `add`, the piece; for `commit`, the last edit that it includes, the bytes
-- of edits that it stands for, its own size, and 1 to trim that last edit too.
-- Returns 1 if the step was done.
local state, edits, checkpoint, draft, skipped, refused, workers = unpack(KEYS)
local epoch, writer, step = ARGV[1], ARGV[2], ARGV[3]
local GRANT_MS = 30000

local stored = redis.call('HMGET', state, 'epoch', 'writer', 'writer_until', 'answered', 'checkpoint')
if stored[1] ~= epoch then
  return 0
end
if step == 'begin' then
  -- The grant of a worker that has died ends with its lease.
  if stored[2] and stored[2] ~= writer and tonumber(stored[3]) > now_ms()
    and id_ms(redis.call('HGET', workers, stored[2]) or '0') >= now_ms() then
    return 0
  end
  redis.call('UNLINK', draft)
elseif stored[2] ~= writer then
  return 0
elseif step == 'add' then
  redis.call('RPUSH', draft, ARGV[4])
else
  local at = ARGV[4]
  redis.call('HDEL', state, 'writer', 'writer_until')
  local is_missing = at == stored[5] and redis.call('EXISTS', checkpoint) == 0
  if is_after(at, stored[4] or '0-0') or not (is_missing or is_after(at, stored[5] or '0-0')) then
    redis.call('UNLINK', draft)
    return 0
  end
  redis.call('RENAME', draft, checkpoint)
  redis.call('HSET', state, 'checkpoint', at, 'checkpoint_total', ARGV[5], 'checkpoint_size', ARGV[6])
  redis.call('XTRIM', edits, 'MINID', at)
  if ARGV[7] == '1' then
    redis.call('XDEL', edits, at)
  end
  for _, set in ipairs({ skipped, refused }) do
    redis.call('ZREMRANGEBYSCORE', set, '-inf', '(' .. string.match(at, '^%d+'))
  end
  return 1
end
redis.call('HSET', state, 'writer', writer, 'writer_until', string.format('%.0f', now_ms() + GRANT_MS))
return 1

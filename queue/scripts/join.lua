-- Creates the consumer groups and the epoch, if the partition lacks them. The epoch is a random name
-- that lasts until Redis is flushed or an edit is skipped, so a new one tells workers to reload.
-- KEYS: state, jobs, bulk, edits. ARGV: an epoch to use if there is none. Returns the partition's epoch.
local state, new_epoch = KEYS[1], ARGV[1]

for i = 2, 4 do
  -- From 0, so that jobs added before the first worker came are served. The group on `edits` only
  -- wakes a worker when there is a new one.
  local created = redis.pcall('XGROUP', 'CREATE', KEYS[i], GROUP, i < 4 and '0' or '$', 'MKSTREAM')
  if created.err and not string.find(created.err, 'BUSYGROUP', 1, true) then
    return created
  end
end
redis.call('HSETNX', state, 'epoch', new_epoch)
return redis.call('HGET', state, 'epoch')

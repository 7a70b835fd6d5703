-- Updates the hash `losses`, which tells all workers which worlds have lost edits. A record begins
-- with a version. It replaces only one of an earlier version, and is deleted only if it is unchanged.
-- ARGV: three for each record: `store` or `delete`, its key, and its text.
local state, losses = KEYS[1], KEYS[2]

for i = 1, #ARGV, 3 do
  local key, record = ARGV[i + 1], ARGV[i + 2]
  local stored = redis.call('HGET', losses, key)
  if ARGV[i] == 'delete' then
    if stored == record then
      redis.call('HDEL', losses, key)
    end
  elseif not stored or is_after(string.match(record, '^%S+'), string.match(stored, '^%S+')) then
    store_loss(state, losses, key, record)
  end
end
return 1

-- Stores and deletes records of losses. ARGV has the action, key and record of each.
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

-- All that a cluster does to its rooms, bar reading event logs. ARGV[1] names the function, and each
-- call is atomic. The server defines LEASE_MS, ASK_MS, KEPT_MS, GRACE_MS, MOST_ROOMS,
-- ROOM_EVENTS, ALL_EVENTS and FLOOD_EVENTS ahead of this text. docs/cluster.md lists the keys.
--
-- A room belongs to the node and the fencing number in its hash. The lease only keeps others from
-- claiming it, so an owner that was away for longer than that can go on if nobody has.

local FENCE, ROOMS, UNTOUCHED = 'holdfast:fence', 'holdfast:rooms', 'holdfast:untouched'
local LOGS, EVENT_COUNT, FLOODS = 'holdfast:logs', 'holdfast:event-count', 'holdfast:floods'
local HEARD, GRACE = 'holdfast:heard', 'holdfast:grace'

local function key(kind, room)
  return 'holdfast:' .. kind .. ':' .. room
end

local function number(reply)
  return tonumber(reply) or 0
end

local taken = 1
local function argument()
  taken = taken + 1
  return ARGV[taken]
end

-- Of the scenes that make up the remaining arguments, the one that the room was last on.
local function latest_scene(hash)
  local latest, latest_fence = nil, 0
  for i = taken + 1, #ARGV do
    local fence = number(redis.call('HGET', hash, 'saved:' .. ARGV[i]))
    if fence > latest_fence then
      latest, latest_fence = ARGV[i], fence
    end
  end
  return latest
end

local function latest_save(hash)
  local scene = latest_scene(hash)
  return scene and redis.call('HGET', hash, 'record:' .. scene) or ''
end

-- Whether the room was last on an upload that is not among those scenes. The node has yet to load it,
-- and would begin the room again on another.
local function awaits_upload(hash)
  local latest = latest_scene(hash)
  local latest_fence = latest and number(redis.call('HGET', hash, 'saved:' .. latest)) or 0
  for _, field in ipairs(redis.call('HKEYS', hash)) do
    local scene = string.match(field, '^saved:(.*)')
    if scene and number(redis.call('HGET', hash, field)) > latest_fence and
        redis.call('HEXISTS', 'holdfast:scenes', scene) == 1 then
      return true
    end
  end
  return false
end

-- A request that timed out can still arrive, after its node has sent a newer one.
local function is_overtaken(hash, node, turn)
  local last = redis.call('HMGET', hash, 'node', 'turn')
  return last[1] == node and number(last[2]) >= tonumber(turn)
end

-- Events

-- A stream remembers its last id, even if someone has deleted that event.
local function newest_event(room)
  local log = key('events', room)
  local facts = redis.call('EXISTS', log) == 1 and redis.call('XINFO', 'STREAM', log) or {}
  for i = 1, #facts, 2 do
    if facts[i] == 'last-generated-id' then
      return tonumber(string.match(facts[i + 1], '%d+'))
    end
  end
  return 0
end

-- Drops up to so many of the events of a room's floods, but not their newest. Returns how many.
local function drop_floods(room, wanted)
  local flood, dropped = key('flood', room), 0
  local length = redis.call('LLEN', flood)
  while dropped < wanted and length > FLOOD_EVENTS do
    dropped, length = dropped + redis.call('XDEL', key('events', room), redis.call('LPOP', flood)), length - 1
  end
  if length > FLOOD_EVENTS then
    redis.call('ZADD', FLOODS, length, room)
  else
    redis.call('ZREM', FLOODS, room)
  end
  return dropped
end

local function drop_oldest(room, wanted)
  local log = key('events', room)
  local length = redis.call('XLEN', log)
  if length > wanted then
    return redis.call('XTRIM', log, 'MAXLEN', length - wanted)
  end
  redis.call('DEL', log, key('flood', room))
  redis.call('ZREM', LOGS, room)
  return length
end

-- Over the limit on all, the largest floods go, and then the oldest events of the log that has been
-- still for longest. Returns how many.
local function count_events(added)
  local excess, dropped = redis.call('INCRBY', EVENT_COUNT, added) - ALL_EVENTS, 0
  while dropped < excess do
    local flooded, stillest = redis.call('ZRANGE', FLOODS, -1, -1)[1], redis.call('ZRANGE', LOGS, 0, 0)[1]
    if not stillest then
      redis.call('SET', EVENT_COUNT, 0)
      return dropped
    end
    dropped = dropped + (flooded and drop_floods or drop_oldest)(flooded or stillest, excess - dropped)
  end
  redis.call('DECRBY', EVENT_COUNT, dropped)
  return dropped
end

-- The remaining arguments are events: a number, whether it is of a flood, a count of words, then
-- those. The owner numbers them, so sending one again after a lost reply adds nothing. Returns how
-- many were dropped for the room's limit, and for that on all.
local function append_events(room)
  local log = key('events', room)
  local newest, length = newest_event(room), redis.call('XLEN', log)
  while taken < #ARGV do
    local id, in_flood, words = argument(), argument() == '1', tonumber(argument())
    if tonumber(id) > newest then
      redis.call('XADD', log, id .. '-0', unpack(ARGV, taken + 1, taken + words))
      if in_flood then
        redis.call('RPUSH', key('flood', room), id .. '-0')
      end
    end
    taken = taken + words
  end
  local excess = math.max(redis.call('XLEN', log) - ROOM_EVENTS, 0)
  drop_floods(room, excess)
  redis.call('XTRIM', log, 'MAXLEN', ROOM_EVENTS)
  local now = redis.call('TIME')
  redis.call('ZADD', LOGS, now[1] + now[2] / 1e6, room)
  return excess, count_events(redis.call('XLEN', log) - length)
end

-- Owning a room

local function make_space()
  while redis.call('ZCARD', ROOMS) >= MOST_ROOMS do
    local room = redis.call('ZPOPMIN', UNTOUCHED)[1]
    if not room then
      return false
    end
    if redis.call('EXISTS', key('lease', room)) == 0 then
      redis.call('DEL', key('room', room))
      redis.call('ZREM', ROOMS, room)
    end
  end
  return true
end

local calls = {}

-- Each connection begins with this. A Redis may keep INFO to itself, and is then taken on trust.
function calls.check()
  local memory = redis.pcall('INFO', 'memory')
  local policy = type(memory) == 'string' and string.match(memory, 'maxmemory_policy:(%S+)')
  if policy and policy ~= 'noeviction' then
    return redis.error_reply('EVICTS keys (maxmemory-policy is ' .. policy ..
      '), and so would lose rooms; give it `maxmemory-policy noeviction`')
  end
end

-- Each node calls this every second, ahead of its other calls. It is a write, so that it fails when
-- they would. If no node has got through for a while, then every lease may have run out with its
-- owner alive, and the owners are given time to come back.
function calls.probe()
  local refusal = calls.check()
  if refusal then
    return refusal
  end
  if not redis.call('GET', HEARD) then
    redis.call('SET', GRACE, 1, 'PX', GRACE_MS)
  end
  return redis.call('SET', HEARD, 1, 'PX', LEASE_MS * 0.75)
end

local function owner_of(room)
  local last = redis.call('HMGET', key('room', room), 'node', 'released')
  return redis.call('GET', key('lease', room)) or not last[2] and redis.call('GET', GRACE) and last[1]
end

-- Gives the fencing number, the newest event's number, the saved room, and how many owners since that
-- save have gone without a word, and so may have given out ids.
-- room, node, turn, scenes...
function calls.claim()
  local room, node, turn = argument(), argument(), argument()
  local hash, lease = key('room', room), key('lease', room)
  if is_overtaken(hash, node, turn) or awaits_upload(hash) then
    return {'busy'}
  end
  local owner = owner_of(room)
  if owner and owner ~= node then
    if redis.call('SET', key('asked', room), node, 'NX', 'PX', ASK_MS) then
      redis.call('HSET', hash, 'wanted', node)
    end
    return {'busy'}
  end
  local is_new = not redis.call('ZSCORE', ROOMS, room)
  if is_new and not make_space() then
    return {'full'}
  end
  local fence = redis.call('INCR', FENCE)
  redis.call('SET', lease, node, 'PX', LEASE_MS)
  redis.call('HSET', hash, 'fence', fence, 'node', node, 'turn', turn, 'users', 0)
  redis.call('HDEL', hash, 'wanted', 'released')
  local silent = redis.call('HINCRBY', hash, 'silent', 1) - 1
  if is_new then -- It may never be saved.
    redis.call('PEXPIRE', hash, 10 * LEASE_MS)
  end
  return {'claimed', fence, newest_event(room), latest_save(hash), silent}
end

-- Lists the room among those that may be dropped, if nothing has been moved on any of its scenes.
local function note_touched(room, fence)
  for _, field in ipairs(redis.call('HKEYS', key('room', room))) do
    if string.find(field, '^touched:') then
      return redis.call('ZREM', UNTOUCHED, room)
    end
  end
  if redis.call('ZSCORE', ROOMS, room) then
    redis.call('ZADD', UNTOUCHED, fence, room)
  end
end

local function save(room, fence, scene, touched, saved)
  local hash = key('room', room)
  -- A room may change its scene under one lease, and the scene that it left is then the older.
  for _, field in ipairs(redis.call('HKEYS', hash)) do
    if string.find(field, '^saved:') and number(redis.call('HGET', hash, field)) == fence then
      redis.call('HSET', hash, field, fence - 0.5)
    end
  end
  redis.call('HSET', hash, 'record:' .. scene, saved, 'saved:' .. scene, fence, 'silent', 0)
  if touched then
    redis.call('HSET', hash, 'touched:' .. scene, 1)
  else
    redis.call('HDEL', hash, 'touched:' .. scene)
  end
  redis.call('PERSIST', hash)
  redis.call('ZADD', ROOMS, 0, room)
  note_touched(room, fence)
end

-- What is left of the hash serves its owner, and expires as that of an unsaved room does.
local function delete(room)
  local hash = key('room', room)
  for _, field in ipairs(redis.call('HKEYS', hash)) do
    if string.find(field, ':') or field == 'silent' then
      redis.call('HDEL', hash, field)
    end
  end
  redis.call('PEXPIRE', hash, 10 * LEASE_MS)
  redis.call('ZREM', ROOMS, room)
  redis.call('ZREM', UNTOUCHED, room)
end

-- The room is kept for a moment for the node that asked, or its users could bring it straight back.
local function release(room, node, fence)
  local hash, lease = key('room', room), key('lease', room)
  if redis.call('GET', lease) == node then
    local asker = redis.call('HGET', hash, 'wanted')
    if asker then
      redis.call('SET', lease, asker, 'PX', KEPT_MS)
    else
      redis.call('DEL', lease)
    end
  end
  if redis.call('HSET', hash, 'released', 1) == 1 and number(redis.call('HGET', hash, 'silent')) > 0 then
    redis.call('HINCRBY', hash, 'silent', -1)
  end
  note_touched(room, fence)
end

-- Renews or releases, and writes what is new. After a write it gives what append_events does.
-- room, node, turn, fence, releases, deletes, users, scene, touched, saved or '', events...
function calls.keep()
  local room, node, turn, fence = argument(), argument(), argument(), tonumber(argument())
  local releases, deletes, users = argument() == '1', argument() == '1', argument()
  local scene, touched, saved = argument(), argument() == '1', argument()
  local hash, lease = key('room', room), key('lease', room)
  local known = redis.call('HMGET', hash, 'fence', 'node', 'wanted')
  local known_fence = number(known[1])

  -- A Redis that has lost its latest writes, or all of them, is told again by the owner.
  local forgotten = known_fence < fence and (redis.call('GET', lease) or node) == node
  if is_overtaken(hash, node, turn) or not (forgotten or known_fence == fence and known[2] == node) then
    return {'lost'}
  end
  if forgotten and saved == '' and scene ~= '' then
    return {'forgotten'}
  end
  redis.call('HSET', hash, 'fence', fence, 'node', node, 'turn', turn, 'users', users)
  if forgotten then
    redis.call('HDEL', hash, 'released')
    redis.call('SET', FENCE, math.max(number(redis.call('GET', FENCE)), fence))
  end
  if deletes then
    delete(room)
  end
  if saved ~= '' then
    save(room, fence, scene, touched, saved)
  end
  local of_room, of_all = 0, 0
  if taken < #ARGV then
    of_room, of_all = append_events(room)
  end
  if releases then
    release(room, node, fence)
    return {'released', of_room, of_all}
  end
  redis.call('SET', lease, node, 'PX', LEASE_MS)
  return {known[3] and 'wanted' or 'kept', of_room, of_all}
end

-- Reading

-- room
function calls.knows()
  local room = argument()
  return {'known', redis.call('ZSCORE', ROOMS, room) and 1 or 0}
end

-- Gives the saved room, and whether the room has an owner.
-- room, scenes...
function calls.find()
  local room = argument()
  return {latest_save(key('room', room)), redis.call('EXISTS', key('lease', room))}
end

-- Gives a name, a scene, a count of users and whether it has an owner, for each room; and the saved
-- room, if that may say that recording is on.
-- from, to (as ZRANGEBYLEX takes them), how many, scenes...
function calls.list()
  local from, to, wanted = argument(), argument(), tonumber(argument())
  local found = {}
  repeat
    local names = redis.call('ZRANGEBYLEX', ROOMS, from, to, 'LIMIT', 0, wanted - #found)
    for _, room in ipairs(names) do
      local hash = key('room', room)
      local scene = latest_scene(hash)
      if scene then
        local awake = redis.call('EXISTS', key('lease', room))
        local saved = redis.call('HGET', hash, 'record:' .. scene) or ''
        found[#found + 1] = {room, scene, awake * number(redis.call('HGET', hash, 'users')), awake,
          string.find(saved, 'recording', 1, true) and saved or ''}
      end
      from = '(' .. room
    end
  until #names == 0 or #found == wanted
  return found
end

-- A release that changes these keys is to set this one, which keeps older nodes off them.
if number(redis.call('GET', 'holdfast:version')) > 1 then
  return redis.error_reply('ERR the rooms here are from a newer Holdfast')
end
return calls[ARGV[1]]()

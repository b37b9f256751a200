-- A cluster's uploads. ARGV[1] names the function, and each call is atomic. docs/cluster.md lists
-- the keys.
--
-- A GLB is written in pieces, under its version, and expires unless it is committed. In between it
-- is staged, so that every node can bake it before any room changes over.

local SCENES, STAGED = 'holdfast:scenes', 'holdfast:scenes-staged'
local BAKING, EPOCH = 'holdfast:scenes-baking', 'holdfast:scenes-epoch'
local UNCOMMITTED_SECONDS = 3600

-- Rooms pause when Redis is full, so uploads leave them a part of `maxmemory`.
local MOST_OF_MEMORY = 0.75

local function pieces_of(version)
  return 'holdfast:scene:' .. version
end

local function unstage(name, version)
  if redis.call('HGET', STAGED, name) == version then
    redis.call('HDEL', STAGED, name)
  end
end

local calls = {}

-- Gives the epoch, which changes only if Redis loses its data; and the names and versions of the
-- uploads, and of those that are staged.
function calls.list()
  return {redis.call('GET', EPOCH) or '', redis.call('HGETALL', SCENES), redis.call('HGETALL', STAGED)}
end

-- Gives the piece, and how many there are.
function calls.read(version, index)
  return {redis.call('HGET', pieces_of(version), index) or '', redis.call('HLEN', pieces_of(version))}
end

-- `left` counts the bytes from this piece on.
function calls.write(version, index, left, bytes)
  local memory = redis.pcall('INFO', 'memory')
  if type(memory) == 'string' then
    local most = tonumber(string.match(memory, '\nmaxmemory:(%d+)')) or 0
    if most > 0 and tonumber(string.match(memory, 'used_memory:(%d+)')) + left > MOST_OF_MEMORY * most then
      return {'full'}
    end
  end
  local pieces = pieces_of(version)
  local committed = redis.call('TTL', pieces) == -1
  redis.call('HSET', pieces, index, bytes)
  if not committed then
    redis.call('EXPIRE', pieces, UNCOMMITTED_SECONDS)
  end
  return {'done'}
end

function calls.stage(name, version)
  redis.call('HSET', STAGED, name, version)
  redis.call('EXPIRE', STAGED, UNCOMMITTED_SECONDS)
  return {'done'}
end

function calls.abandon(name, version)
  unstage(name, version)
  if redis.call('TTL', pieces_of(version)) > 0 then
    redis.call('UNLINK', pieces_of(version))
  end
  return {'done'}
end

function calls.commit(name, version, count, only_new)
  local old = redis.call('HGET', SCENES, name)
  if old and only_new == '1' then
    return {'exists'}
  end
  if redis.call('HLEN', pieces_of(version)) ~= tonumber(count) then
    return redis.error_reply('ERR a part of the upload has gone')
  end
  redis.call('SET', EPOCH, table.concat(redis.call('TIME'), '.'), 'NX')
  redis.call('HSET', SCENES, name, version)
  redis.call('PERSIST', pieces_of(version))
  unstage(name, version)
  if old and old ~= version then
    redis.call('UNLINK', pieces_of(old))
  end
  return {old and 'replaced' or 'done'}
end

function calls.delete(name)
  local old = redis.call('HGET', SCENES, name)
  if old then
    redis.call('HDEL', SCENES, name)
    redis.call('UNLINK', pieces_of(old))
  end
  return {'done'}
end

-- The node is baking for up to so many seconds more; with 0, it has finished. Gives how many are.
function calls.baking(node, seconds)
  local now = tonumber(redis.call('TIME')[1])
  if node ~= '' then
    redis.call('ZADD', BAKING, now + seconds, node)
  end
  redis.call('ZREMRANGEBYSCORE', BAKING, '-inf', now)
  return {'done', redis.call('ZCARD', BAKING)}
end

if (tonumber(redis.call('GET', 'holdfast:version')) or 0) > 1 then
  return redis.error_reply('ERR the scenes here are from a newer Holdfast')
end
return calls[ARGV[1]](unpack(ARGV, 2))

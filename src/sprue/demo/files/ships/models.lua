-- Models pair meshes with data. Paths start at this file's folder.

-- A Model with no mesh only lends its data to its children.
Model "module" { data = { mass = 1.0, armour = 10.0 } }

Model "shuttle_hull" { parent = "module", mesh = "art/shuttle.glb", data = { mass = 12.0, crew = 2 } }

Model "hull" {
  parent = "module",
  mesh = "art/freighter.x",
  collision = "art/freighter_collision.x",
  data = { mass = 40.0, armour = 50.0, crew = Random(3, 6) },
  functions = {
    -- Puts a new pod into a bay, from 1 to 5. The Entity's totals follow.
    load_pod = function(self, bay)
      self:entity():attach("pod", self.name .. ".Bay" .. bay, { name = "freight" .. bay })
    end,
  },
}

-- An Entity's seed picks one of the variants.
Model "pod" {
  parent = "module",
  mesh = { "art/pod_red.glb", "art/pod_blue.glb", "art/pod_tank.glb" },
  data = { mass = 4.0, cargo_capacity = 25 },
  functions = { jettison = function(self) self:entity():detach(self.name) end },
}

Model "engine" {
  parent = "module",
  mesh = "art/engine.glb",
  data = { mass = 6.0, thrust = 120.0 },
  watch = {
    throttle = function(self, value) self:play(value > 0 and "Burn" or "Idle") end,
  },
}

Model "beacon" {
  mesh = "art/beacon.glb",
  watch = {
    alert = function(self, value)
      if value == 1 then self:play("Flash") else self:play("Off") end
    end,
  },
}

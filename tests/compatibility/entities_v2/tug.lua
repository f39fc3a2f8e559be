Model "turret" {
  mesh = "turret.x",
  data = {
    heading = 0.0,
  },
  functions = {
    point = function(self, yaw, pitch, roll) self:set("heading", yaw + 10 * pitch + 100 * roll) end,
  },
  watch = {
    alert = function(self, value) self:set("heading", -1.0) end,
  },
}

Model "raised_turret" {
  parent = "turret",
  also_watch = {
    alert = function(self, value)
      if value == 1 then self:play("Deploy") else self:play("Stow") end
    end,
  },
}

Object "tug" {
  parts = {
    { "raised_turret", name = "gun" },
  },
  data = {
    alert = 0,
    bearing = 0.0,
    pitch = 2.0,
  },
  on_spawn = function(entity)
    entity:watch("bearing", function(value)
      entity:part("gun"):point(value, entity:get("pitch"), 3)
    end)
  end,
}

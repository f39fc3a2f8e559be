local function clamp(value, low, high)
  return math.max(low, math.min(high, value))
end

Model "turret" {
  parent = "module",
  mesh = "art/turret.x",
  collision = "art/turret_collision.x",
  mounts = { Roof = { bone = "Yaw", position = Vector(0, 0.33, -0.1) } },
  data = { mass = 2.0, firepower = 5, limits = { yaw = 150.0, pitch = 60.0 } },
  functions = {
    deploy = function(self, on) self:play(on == 1 and "Deploy" or "Stow") end,

    -- Angles are degrees. The turn comes on top of whatever clip plays.
    aim = function(self, yaw, pitch)
      local limits = self:get("limits")
      local most_yaw, most_pitch = limits:get("yaw"), limits:get("pitch")
      self:turn_joint("Yaw", Vector(0, 1, 0), clamp(yaw, -most_yaw, most_yaw))
      self:turn_joint("Pitch", Vector(-1, 0, 0), clamp(pitch, 0, most_pitch))
    end,
  },
}

-- Its meshes have the bones of the light turret, so they inherit its clips too.
Model "heavy_turret" {
  parent = "turret",
  mesh = { "art/heavy_twin.x", "art/heavy_lance.x" },
  data = { mass = 5.0, armour = 30.0, firepower = 12, limits = { pitch = 40.0 } },
}

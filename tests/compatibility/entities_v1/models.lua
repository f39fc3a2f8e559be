Model "hull" {
  mesh = "hull.x",
  data = {
    armour = 50.0,
    crew = Random(3, 6),
    flag = Blob("\x00\xffok"),
    bow = Vector(0.0, 1.0, 2.0),
    trim = Quaternion(0.0, 0.0, 0.0, 1.0),
    engine = {
      thrust = 7,
    },
  },
  mounts = {
    Mast = { bone = "Bay1", position = Vector(0.0, 4.0, 0.0) },
  },
}

Model "turret" {
  mesh = "turret.x",
  collision = "heavy_a.x",
  data = {
    armour = 10.0,
  },
  functions = {
    deploy = function(self, on) self:play(on == 1 and "Deploy" or "Stow") end,
  },
  watch = {
    idle = function(self, value)
      if value == 1 then self:play("Bob") else self:play("Stow") end
    end,
  },
}

Model "heavy_turret" {
  parent = "turret",
  mesh = { "heavy_a.x", "heavy_b.x" },
  data = {
    armour = 30.0,
  },
}

Model "sentry" {
  mesh = "sentry.fo3d",
  data = {
    crew = 1,
  },
}

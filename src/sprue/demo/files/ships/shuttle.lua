Object "shuttle" {
  parts = {
    { "shuttle_hull", name = "hull" },
    { "turret", name = "gun", at = "hull.Mount1" },
    { "engine", name = "engine1", at = "hull.Engine1" },
    { "engine", name = "engine2", at = "hull.Engine2" },
  },
  data = { label = "Shuttle", alert = 0, throttle = 0.0, mass = Sum(), armour = Average(), thrust = Sum() },
  on_spawn = function(entity)
    entity:watch("alert", function(value) entity:part("gun"):deploy(value) end)
  end,
}

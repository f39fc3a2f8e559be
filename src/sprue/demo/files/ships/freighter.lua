-- Try: sprue spawn freighter --seed 7
--      sprue render --object freighter --set alert=1 --set throttle=1 -o freighter.gif
Object "freighter" {
  forked_from = "shuttle",
  parts = {
    { "hull" },
    { "heavy_turret", name = "gun", at = "hull.Mount1" },
    { "beacon", at = "gun.Roof" },
    { "turret", name = "tail_gun", at = "hull.Mount2" },
    { "pod", name = "pod1", at = "hull.Bay1" },
    { "pod", name = "pod2", at = "hull.Bay2" },
    -- Bay3, on top of the keel, is free.
    { "pod", name = "pod4", at = "hull.Bay4" },
    { "pod", name = "pod5", at = "hull.Bay5" },
    { "engine", name = "engine1", at = "hull.Engine1" },
    { "engine", name = "engine2", at = "hull.Engine2" },
  },
  data = {
    label = "Freighter",
    alert = 0,
    throttle = 0.0,
    bearing = 0.0,
    -- An attribute that several parts have needs a flag.
    mass = Sum(),
    armour = Average(),
    cargo_capacity = Sum(),
    thrust = Sum(),
    firepower = Sum(),
    limits = { yaw = Override(), pitch = Override() },
  },
  on_spawn = function(entity)
    entity:watch("alert", function(value)
      entity:part("gun"):deploy(value)
      entity:part("tail_gun"):deploy(value)
    end)
    entity:watch("bearing", function(degrees) entity:part("gun"):aim(degrees, 0) end)
  end,
}

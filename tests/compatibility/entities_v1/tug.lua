Object "tug" {
  parts = {
    { "hull" },
    { "heavy_turret", name = "gun", at = "hull.Mast" },
  },
  data = {
    armour = Average(),
    cargo = Sum(2),
    label = "Тягач \"1\"",
    alert = 0,
    idle = 0,
  },
  on_spawn = function(entity)
    entity:watch("alert", function(value)
      entity:part("gun"):deploy(value)
    end)
  end,
  forked_from = "shuttle",
}

Model "post" { mesh = "post.fo3d" }
Object "sentry" { parts = { { "post" } } }

"""The browser app. Each tab has a `Session` here, and the page in `web/` only shows what that sends."""

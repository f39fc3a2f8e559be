// Each engine loads some sheets, and stands every frame of every animation on the middle of a clear canvas.
// For each animation it gives the frames' durations, and their pictures as data URLs.

function phaserScene(type, side, preload) {
  return new Promise((resolve) => {
    new Phaser.Game({
      type, width: side, height: side, transparent: true, banner: false, audio: { noAudio: true },
      scene: { preload() { preload(this.load); }, create() { resolve(this); } },
    });
  });
}

async function withPhaser({ names, side }) {
  const scene = await phaserScene(Phaser.CANVAS, side, (load) => {
    for (const name of names) load.aseprite(name, `${name}.png`, `${name}.json`);
  });
  const seen = {};
  for (const name of names) {
    const sprite = scene.add.sprite(side / 2, side / 2, name);
    for (const animation of sprite.anims.createFromAseprite(name)) {
      seen[`${name} ${animation.key}`] = animation.frames.map((frame, startFrame) => {
        sprite.play({ key: animation.key, startFrame, repeat: -1 }).anims.pause();
        scene.game.step(0, 0);
        return [frame.duration, scene.game.canvas.toDataURL()];
      });
    }
    sprite.destroy();
  }
  scene.game.destroy(true);
  return seen;
}

// One animation of several pages, joined as the manual shows. It gives the picture of each frame.
async function pagesInPhaser({ names, key, side }) {
  const scene = await phaserScene(Phaser.CANVAS, side, (load) => {
    for (const name of names) load.aseprite(name, `${name}.png`, `${name}.json`);
  });
  const hero = scene.add.sprite(side / 2, side / 2, names[0]);
  const frames = names.flatMap((name) => {
    const page = scene.cache.json.get(name);
    return (page.animations[key] ?? []).map((frame) => ({ key: name, frame, duration: page.frames[frame].duration }));
  });
  hero.anims.create({ key, frames, repeat: -1 });
  const seen = frames.map((_, startFrame) => {
    hero.play({ key, startFrame }).anims.pause();
    scene.game.step(0, 0);
    return scene.game.canvas.toDataURL();
  });
  scene.game.destroy(true);
  return seen;
}

// Each frame of a sheet with normals, under one white light at each of some places.
async function litInPhaser({ name, side, lights, radius }) {
  const scene = await phaserScene(Phaser.WEBGL, side, (load) => {
    load.aseprite("hero", [`${name}.png`, `${name}.normal.png`], `${name}.json`);
  });
  const hero = scene.add.sprite(side / 2, side / 2, "hero");
  hero.setLighting ? hero.setLighting(true) : hero.setPipeline("Light2D");
  scene.lights.enable().setAmbientColor(0);
  const light = scene.lights.addLight(0, 0, radius, 0xffffff, 1, side / 20); // the height that version 3 fixes
  const seen = Object.keys(scene.cache.json.get("hero").frames).map((frame) => lights.map(([x, y]) => {
    hero.setFrame(frame);
    Object.assign(light, { x, y });
    scene.game.step(0, 0);
    return scene.game.canvas.toDataURL();
  }));
  scene.game.destroy(true);
  return seen;
}

async function withPixi({ names, side }) {
  const app = new PIXI.Application();
  await app.init({ width: side, height: side, backgroundAlpha: 0, autoStart: false, preference: "webgl" });
  const seen = {};
  for (const name of names) {
    const sheet = await PIXI.Assets.load({ src: `${name}.json`, data: { cachePrefix: name } });
    for (const [key, textures] of Object.entries(sheet.animations)) {
      const frames = textures.map((texture) => ({ texture, time: sheet.data.frames[texture.label].duration }));
      const sprite = new PIXI.AnimatedSprite({ textures: frames, updateAnchor: true, autoUpdate: false });
      app.stage.addChild(sprite).position.set(side / 2);
      seen[`${name} ${key}`] = frames.map((frame, index) => {
        sprite.gotoAndStop(index);
        app.render();
        return [frame.time, app.canvas.toDataURL()];
      });
      sprite.destroy();
    }
  }
  return seen;
}

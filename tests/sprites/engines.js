// Each engine loads some sheets, and stands every frame of every animation on the middle of a clear canvas.
// For each animation it gives the frames' durations, and their pictures as data URLs.

async function withPhaser({ names, side }) {
  const scene = await new Promise((resolve) => {
    new Phaser.Game({
      type: Phaser.CANVAS, width: side, height: side, transparent: true, banner: false, audio: { noAudio: true },
      scene: {
        preload() { names.forEach((name) => this.load.aseprite(name, `${name}.png`, `${name}.json`)); },
        create() { resolve(this); },
      },
    });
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

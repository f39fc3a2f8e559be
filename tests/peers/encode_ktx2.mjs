// node encode_ktx2.mjs ENCODER RGBA WIDTH HEIGHT OPTIONS OUT: compresses raw pixels with Basis Universal.
import fs from "fs";
import path from "path";
import { pathToFileURL } from "url";

const [encoder, rgba, width, height, options, out] = process.argv.slice(2);
const { encodeToKTX2 } = await import(pathToFileURL(path.join(encoder, "dist/node/index.js")));
const imageDecoder = async () => ({ width: +width, height: +height, data: fs.readFileSync(rgba) });
fs.writeFileSync(out, await encodeToKTX2(new Uint8Array(4), { ...JSON.parse(options), imageDecoder }));

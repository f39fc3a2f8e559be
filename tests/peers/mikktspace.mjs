// node mikktspace.mjs THREE: reads [positions, normals, uvs] of separate corners, and prints their tangents.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const mikk = await import(pathToFileURL(`${process.argv[2]}/examples/jsm/libs/mikktspace.module.js`));
await mikk.ready;
const arrays = JSON.parse(readFileSync(0, "utf8")).map((values) => new Float32Array(values));
console.log(JSON.stringify([...mikk.generateTangents(...arrays)]));

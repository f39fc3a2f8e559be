// node validate.js VALIDATOR FILE…: prints the validator's messages as one JSON list.
const fs = require("fs");
const path = require("path");

async function main([validator, ...files]) {
  const found = [];
  for (const file of files) {
    const report = await require(validator).validateBytes(new Uint8Array(fs.readFileSync(file)), {
      maxIssues: 0,
      externalResourceFunction: async (uri) =>
        new Uint8Array(fs.readFileSync(path.resolve(path.dirname(file), decodeURIComponent(uri)))),
    });
    const messages = report.issues.messages.filter((message) => message.severity < 2);
    found.push(...messages.map((message) => ({ file, ...message })));
  }
  console.log(JSON.stringify(found));
}

main(process.argv.slice(2));

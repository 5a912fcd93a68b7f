// usage: node wasi.js PROGRAM WORD...
// Runs a WebAssembly program, whose root is the current folder, plus the top folder of each absolute
// path among the words.
const { readFileSync } = require("node:fs");
const { WASI } = require("node:wasi");

const args = process.argv.slice(2);
const tops = args.slice(1).flatMap((word) => word.match(/^\/[^/]+(?=\/)/) ?? []);
const preopens = Object.fromEntries([["/", process.cwd()], ...tops.map((top) => [top, top])]);
const wasi = new WASI({ version: "preview1", args, preopens, returnOnExit: true });
const program = new WebAssembly.Module(readFileSync(args[0]));
process.exitCode = wasi.start(new WebAssembly.Instance(program, wasi.getImportObject()));

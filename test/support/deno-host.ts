/** Preloaded by `npm run test:deno`, since `NAME=value command` is not a thing that every shell can say. */
import process from "node:process";

process.env.TOOLBAY_TEST_HOST = "deno";

// Starts the browser that SCOPE_TEST_BROWSER names, prints the address at which tests can share it, and ends with its input.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, firefox } from "playwright-core";

const QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"];

function executable(variable, names) {
  const candidates = names.flatMap((name) => process.env.PATH.split(delimiter).map((directory) => join(directory, name)));
  const path = process.env[variable] ?? candidates.find(existsSync);
  assert(path, `install ${names[0]}, or name a browser in ${variable}`);
  return path;
}

const host = "127.0.0.1";
// This channel speaks WebDriver BiDi to a stock Firefox, where the default needs Playwright's own build.
const server = await (process.env.SCOPE_TEST_BROWSER === "firefox"
  ? firefox.launchServer({ host, channel: "moz-firefox", executablePath: executable("FIREFOX", ["firefox-esr", "firefox"]) })
  : chromium.launchServer({ host, executablePath: executable("CHROMIUM", ["chromium"]), args: QUIET }));
console.log(server.wsEndpoint());
process.stdin.on("end", () => server.kill()).resume();

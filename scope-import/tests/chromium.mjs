// The browser that the tests of the report and of the flame graph use.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"];

export function launch() {
  const onPath = process.env.PATH.split(delimiter).map((directory) => join(directory, "chromium")).find(existsSync);
  const executablePath = process.env.CHROMIUM ?? onPath;
  assert(executablePath, "install chromium, or name a browser in CHROMIUM");
  return chromium.launch({ executablePath, args: QUIET });
}

/** Tells `complain` of each message, error, dialog and request: a page of ours makes none. */
export function watch(page, complain) {
  page.on("console", (message) => complain(message.text()));
  page.on("pageerror", (error) => complain(error.message));
  page.on("dialog", (dialog) => complain(dialog.message()));
  page.on("request", (request) => request.isNavigationRequest() || complain(request.url()));
}

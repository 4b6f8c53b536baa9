// Light or dark: as the system has it, until the reader chooses the other.
import { byId } from "./dom.js";

const THEME_KEY = "scope-theme";

/** A browser may refuse storage to a local file. The choice then lasts as long as the page. @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

export function attachTheme() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const system = () => (prefersDark.matches ? "dark" : "light");
  /** @type {string | null} */
  let chosen = null;

  function apply() {
    document.documentElement.dataset.theme = chosen ?? system();
    dispatchEvent(new Event("themechange"));
  }

  byId("theme").addEventListener("click", () => {
    const other = (chosen ?? system()) === "dark" ? "light" : "dark";
    chosen = other === system() ? null : other;
    withStorage((storage) => (chosen ? storage.setItem(THEME_KEY, chosen) : storage.removeItem(THEME_KEY)));
    apply();
  });
  prefersDark.addEventListener("change", apply);
  withStorage((storage) => (chosen = storage.getItem(THEME_KEY)));
  apply();
}

// The flame graph, callers on top. Its boxes are buttons, so the keyboard reaches them.
import { button, el, hideTip, showTip, span } from "./dom.js";
import { count, duration, percent } from "./format.js";
import { callees, chainOf, colourOf, regionOf, report, roots, shortPlace } from "./report.js";
import { addressOf } from "./selection.js";

const BOX_HEIGHT = 24;
/** Boxes narrower than this part of the graph appear only after zooming in. */
const NARROWEST_BOX = 0.001;

/** @param {number} path */
function describePath(path) {
  const { region, total, totalShare, own, ownShare, calls } = report.paths[path];
  return [regionOf(path).name, `Total ${duration(total)}, ${percent(totalShare)} of the run`, `Own ${duration(own)}, ${percent(ownShare)} of the run`,
    `${count(calls)} calls`, shortPlace(region)];
}

/**
 * @param {HTMLElement} host
 * @returns {(path: number) => void} zooms to a call path and goes there
 */
export function showFlame(host) {
  const graph = el("div", { class: "flame" });

  /** @param {number | null} focus */
  function draw(focus) {
    const above = focus === null ? [] : chainOf(focus);
    // Teams are stacked on one scale, on which the busiest fills the width.
    const whole = focus === null ? report.teams.reduce((most, { recorded }) => Math.max(most, recorded), 0) : report.paths[focus].total;
    let depths = 0;

    /** @param {number[]} paths @param {number} left @param {number} depth */
    function layOut(paths, left, depth) {
      for (const path of paths) {
        const width = whole ? report.paths[path].total / whole : 0;
        if (width >= NARROWEST_BOX) {
          graph.append(box(path, left, width, depth));
          depths = Math.max(depths, depth + 1);
          layOut(callees[path], left, depth + 1);
        }
        left += width;
      }
    }

    graph.replaceChildren();
    report.teams.forEach(({ title, recorded }, team) => {
      if (focus === null ? recorded < NARROWEST_BOX * whole : team !== report.paths[focus].team) return;
      const top = depths && depths + 0.5;
      graph.append(
        button({ class: "all", style: `width:100%;top:${top * BOX_HEIGHT}px` }, () => zoom(null), title ? `${title} · ${duration(recorded)} in regions` : `All regions · ${duration(recorded)}`),
        ...above.map((path, depth) => box(path, 0, 1, top + depth + 1)));
      depths = top + above.length + 1;
      layOut(focus === null ? roots[team] : callees[focus], 0, depths);
    });
    graph.style.height = `${depths * BOX_HEIGHT}px`;
  }

  /** @param {number | null} path */
  function zoom(path) {
    draw(path);
    graph.querySelectorAll("button")[path === null ? 0 : chainOf(path).length].focus();
    hideTip();
  }

  /** @param {number} path @param {number} left @param {number} width @param {number} depth */
  function box(path, left, width, depth) {
    const { region, totalShare } = report.paths[path];
    const style = `left:${span(left)};width:${span(width)};top:${depth * BOX_HEIGHT}px;background:${colourOf(region)}`;
    const element = button({ style, "aria-label": describePath(path).join(", ") }, () => {
      location.hash = addressOf(region, path);
      zoom(path);
    }, width > 0.02 && el("span", {}, regionOf(path).name, el("small", {}, `${percent(totalShare)} total`)));
    element.addEventListener("pointermove", (event) => showTip(describePath(path), event.clientX, event.clientY));
    return element;
  }

  graph.addEventListener("pointerleave", hideTip);
  host.append(graph);
  draw(null);
  return zoom;
}
